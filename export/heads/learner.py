"""The one contract that every classifier and regressor keeps."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn import config_context

from export.graphs.ops import Var

BATCH = 256


@dataclass(frozen=True)
class Targets:
    """What to learn for each row: one of `classes` classes, all of which occur, or a standardised number."""

    values: np.ndarray
    classes: int = 0

    @property
    def numeric(self) -> bool:
        return not self.classes

    @property
    def matrix(self) -> np.ndarray:
        """The right answers, shaped as `Learner.predict` gives them."""
        columns = self.values[:, None] if self.numeric else self.values[:, None] == np.arange(self.classes)
        return columns.astype(np.float32)


class Learner:
    """A dataclass whose fields are its settings. What `fit` learns ends in an underscore."""

    grid: ClassVar[dict[str, list[Any]]] = {}  # searched, for each setting that the recipe leaves out
    regresses: ClassVar[bool] = True
    stepwise: ClassVar[bool] = False  # whether rounding at a near-tie can change the answer by a whole step

    def fit(self, rows: np.ndarray, targets: Targets) -> "Learner":
        raise NotImplementedError

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """Rows x probabilities, or rows x 1."""
        raise NotImplementedError

    def graph(self, rows: Var) -> Var:
        """As `predict`."""
        raise NotImplementedError

    @classmethod
    def grid_with(cls, settings: dict[str, Any]) -> dict[str, list[Any]]:
        return cls.grid | {
            key: given if isinstance(given, list) else [given] for key, given in settings.items()
        }

    def unused(self, numeric: bool) -> list[str]:
        """The settings that make no difference, given the others. They are not searched."""
        return []

    @classmethod
    def sweep(
        cls, candidates: Sequence[Any], rows: np.ndarray, targets: Targets, held: np.ndarray
    ) -> Iterator[np.ndarray]:
        """Each candidate's predictions for `held`. Learners whose candidates can share work override it."""
        return (candidate.fit(rows, targets).predict(held) for candidate in candidates)


def in_batches(predict: Callable[[np.ndarray], np.ndarray], rows: np.ndarray) -> np.ndarray:
    """Keeps a matrix of rows against training rows small."""
    return np.concatenate([predict(rows[start : start + BATCH]) for start in range(0, len(rows), BATCH)])


@contextmanager
def quietly() -> Iterator[None]:
    """Solvers are stopped early on purpose, and held-out scores show how well that went.

    The recipe has checked the settings, and checking them again takes longer than a small fit.
    """
    with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
        warnings.simplefilter("ignore")
        yield
