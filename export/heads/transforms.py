"""What a reducer is given, and the two things that it may fit: a projection or a selection."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from export.graphs.ops import Var, floats, ints, op

T = TypeVar("T")


@dataclass(frozen=True)
class Projection:
    origin: np.ndarray
    directions: np.ndarray  # columns in x columns out
    names: list[str]

    @classmethod
    def of(cls, prefix: str, origin: np.ndarray, directions: np.ndarray) -> "Projection":
        names = [f"{prefix} {number + 1}" for number in range(directions.shape[1])]
        return cls(origin.astype(np.float32), directions.astype(np.float32), names)

    def apply(self, rows: np.ndarray) -> np.ndarray:
        return (rows - self.origin) @ self.directions

    def graph(self, rows: Var) -> Var:
        return op.matmul(op.sub(rows, floats(self.origin)), floats(self.directions))


@dataclass(frozen=True)
class Selection:
    columns: list[int]  # best first
    names: list[str]

    def apply(self, rows: np.ndarray) -> np.ndarray:
        return rows[..., self.columns]

    def graph(self, rows: Var) -> Var:
        return op.gather(rows, ints(self.columns), axis=1)


@dataclass(frozen=True)
class Rows:
    """Training rows. For a numeric target, `labels` are bands of its values."""

    values: np.ndarray
    labels: np.ndarray
    names: list[str]
    _results: dict[Hashable, Any] = field(default_factory=dict)

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        """Costly work that a sweep over dimensions would otherwise repeat."""
        if key not in self._results:
            self._results[key] = work()
        return self._results[key]

    def select(self, columns: Sequence[int] | np.ndarray) -> Selection:
        return Selection([int(column) for column in columns], [self.names[column] for column in columns])

    def through(self, transform: Projection | Selection) -> "Rows":
        return Rows(transform.apply(self.values), self.labels, transform.names)
