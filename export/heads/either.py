"""A table's default. The grid picks a curved model for ordinary readings, or a straight one for spectra."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveFloat

from export.graphs.ops import Var
from export.heads.learner import Learner, Targets
from export.heads.linear import PartialLeastSquares
from export.heads.svm import SupportVectors


@dataclass
class VectorsOrLeastSquares(Learner):
    method: Literal["svm", "pls"] = "svm"
    gamma: PositiveFloat | Literal["scale"] = "scale"
    C: PositiveFloat = 1.0
    components: Annotated[int, Field(ge=1, le=200)] = 2

    grid = {
        "method": ["svm", "pls"],
        **{key: SupportVectors.grid[key] for key in ("gamma", "C")},
        **PartialLeastSquares.grid,
    }

    def unused(self, numeric: bool) -> list[str]:
        return ["components"] if self.method == "svm" else ["gamma", "C"]

    def _learner(self) -> Learner:
        if self.method == "svm":
            return SupportVectors(gamma=self.gamma, C=self.C)
        return PartialLeastSquares(self.components)

    def fit(self, rows: np.ndarray, targets: Targets) -> "VectorsOrLeastSquares":
        self.fitted_ = self._learner().fit(rows, targets)
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.fitted_.predict(rows)

    def graph(self, rows: Var) -> Var:
        return self.fitted_.graph(rows)

    @classmethod
    def sweep(
        cls,
        candidates: Sequence["VectorsOrLeastSquares"],
        rows: np.ndarray,
        targets: Targets,
        held: np.ndarray,
    ) -> Iterator[np.ndarray]:
        for _, alike in groupby(candidates, lambda each: each.method):
            learners = [each._learner() for each in alike]
            yield from learners[0].sweep(learners, rows, targets, held)
