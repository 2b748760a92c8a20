"""Support vector machines. libsvm finds the coefficients, and the kernel and the scores are ours.

scikit-learn's own probabilities can name another class than its machines do, and converted machines
score the wrong class. Here probabilities are the softmax of the margins, and calibration sharpens them.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, PositiveFloat
from scipy.special import softmax
from sklearn import config_context
from sklearn.svm import SVC, SVR

from export.graphs.ops import Var, doubles, floats, ints, op, squared, to_float, total
from export.heads.learner import Learner, Targets, in_batches, quietly
from export.heads.neighbours import squared_distances

KERNEL_ROWS = 4000  # up to here the whole kernel is computed at once, in 128 MB, and shared by all machines
STEPS_PER_ROW = 100  # a large C on classes that overlap would take libsvm minutes, for nothing
UNBEATABLE = 1e9


@dataclass
class SupportVectors(Learner):
    kernel: Literal["linear", "poly", "rbf"] = "rbf"
    gamma: PositiveFloat | Literal["scale"] = "scale"  # scale: 1 over the rows' total variance
    degree: Annotated[int, Field(ge=1, le=6)] = 3
    C: PositiveFloat = 1.0
    scheme: Literal["one-vs-rest", "one-vs-one"] = "one-vs-rest"

    grid = {"kernel": ["rbf"], "gamma": ["scale", 0.01, 0.001], "degree": [2, 3], "C": [1, 10, 100]}

    def unused(self, numeric: bool) -> list[str]:
        unused = {"linear": ["gamma", "degree"], "poly": ["gamma"], "rbf": ["degree"]}[self.kernel]
        return [*unused, "scheme"] if numeric else unused

    def fit(self, rows: np.ndarray, targets: Targets) -> "SupportVectors":
        self._set_gamma(rows)
        self._solve(rows, targets, self._kernel(rows, rows) if len(rows) <= KERNEL_ROWS else None)
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return in_batches(lambda batch: self._answers(self._kernel(batch, self.vectors_)), rows)

    @classmethod
    def sweep(
        cls, candidates: Sequence["SupportVectors"], rows: np.ndarray, targets: Targets, held: np.ndarray
    ) -> Iterator[np.ndarray]:
        @lru_cache(maxsize=1)
        def kernels(*settings: Any) -> list[np.ndarray]:
            machine = cls(*settings)
            machine._set_gamma(rows)
            return [machine._kernel(rows, rows), machine._kernel(held, rows)]

        solved = None
        for each in candidates:
            among_rows, with_held = kernels(each.kernel, each.gamma, each.degree)
            if solved is None or not solved._also_solves(each):
                (solved := each)._solve(rows, targets, among_rows)
            yield solved._answers(with_held[:, solved.support_])

    def _also_solves(self, other: "SupportVectors") -> bool:
        """C only caps the coefficients, so once none reaches it, a higher one changes nothing."""
        return replace(other, C=self.C) == self and np.abs(self.weights_).max() < min(self.C, other.C)

    def _set_gamma(self, rows: np.ndarray) -> None:
        scale = 1 / (float(rows.var(axis=0).sum()) or 1)
        self.gamma_ = scale if self.gamma == "scale" or self.kernel == "poly" else self.gamma

    def _kernel(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        if self.kernel == "rbf":
            return np.exp(-self.gamma_ * squared_distances(rows, others))
        products = rows.astype(np.float64) @ others.astype(np.float64).T
        return products if self.kernel == "linear" else (self.gamma_ * products + 1) ** self.degree

    def _solve(self, rows: np.ndarray, targets: Targets, kernel: np.ndarray | None) -> None:
        """Leaves a coefficient for each support vector and each class that it argues for or against."""
        settings = {"C": self.C, "max_iter": max(10_000, STEPS_PER_ROW * len(rows)), "kernel": "precomputed"}
        if kernel is None:
            settings |= {"kernel": self.kernel, "gamma": self.gamma_, "degree": self.degree, "coef0": 1}

        def machine(answers: np.ndarray) -> Any:
            with quietly(), config_context(assume_finite=True):
                kind = SVR if targets.numeric else SVC
                return kind(**settings).fit(rows if kernel is None else kernel, answers)

        self.numeric_, self.duels_ = targets.numeric, self.scheme == "one-vs-one" and targets.classes > 2
        if self.duels_:
            weights, self.bias_ = _duels(machine(targets.values), targets)
        else:
            weights, self.bias_ = _each_against_the_rest(machine, targets)
        self.support_ = np.flatnonzero(weights.any(axis=1)) if weights.any() else np.array([0])
        self.vectors_, self.weights_ = rows[self.support_], weights[self.support_]
        self.sides_ = targets.matrix[self.support_]

    def _answers(self, kernel: np.ndarray) -> np.ndarray:
        if not self.duels_:
            scores = kernel @ self.weights_ + self.bias_
            return scores if self.numeric_ else softmax(scores, axis=1)
        cases = np.stack([kernel[:, own] @ self.weights_[own] for own in self.sides_.T > 0], axis=1)
        return softmax((cases - cases.transpose(0, 2, 1) + self.bias_).min(axis=2), axis=1)

    def graph(self, rows: Var) -> Var:
        """In doubles: with a large C, the terms of a score are thousands of times the score."""
        rows = op.cast(rows, to=np.float64)
        if self.duels_:
            cases = self._cases_graph(rows)
            margins = op.add(op.sub(cases, op.transpose(cases, perm=[0, 2, 1])), doubles(self.bias_))
            return op.softmax(op.reduce_min(to_float(margins), axes=[2], keepdims=0), axis=1)
        if self.kernel == "linear":
            sums = op.matmul(rows, doubles(self.vectors_.T @ self.weights_))
        else:
            sums = op.matmul(self._kernel_graph(rows), doubles(self.weights_))
        scores = to_float(op.add(sums, doubles(self.bias_)))
        return scores if self.numeric_ else op.softmax(scores, axis=1)

    def _cases_graph(self, rows: Var) -> Var:
        """What each class's own vectors argue against each rival: rows x classes x rivals."""
        if self.kernel == "linear":
            by_class = np.stack([self.vectors_[own].T @ self.weights_[own] for own in self.sides_.T > 0])
            return op.transpose(op.matmul(rows, doubles(by_class)), perm=[1, 0, 2])
        by_side = op.mul(op.unsqueeze(self._kernel_graph(rows), ints([1])), doubles(self.sides_.T))
        return op.matmul(by_side, doubles(self.weights_))

    def _kernel_graph(self, rows: Var) -> Var:
        products = op.matmul(rows, op.cast(floats(self.vectors_.T), to=np.float64))  # half the size on disk
        if self.kernel == "poly":
            return op.pow(op.add(op.mul(products, doubles(self.gamma_)), doubles(1)), doubles(self.degree))
        lengths = doubles((self.vectors_.astype(np.float64) ** 2).sum(axis=1))
        apart = op.sub(op.add(total(squared(rows), [1], keep=True), lengths), op.add(products, products))
        return op.exp(op.mul(apart, doubles(-self.gamma_)))


def _each_against_the_rest(machine: Callable[..., Any], targets: Targets) -> tuple[np.ndarray, np.ndarray]:
    answers = targets.matrix
    weights, bias = np.zeros(answers.shape), np.zeros(answers.shape[1])
    for column in range(targets.classes == 2, answers.shape[1]):  # two classes need one machine
        fitted = machine(answers[:, column])
        weights[fitted.support_, column], bias[column] = fitted.dual_coef_[0], fitted.intercept_[0]
    return weights, bias


def _duels(fitted: SVC, targets: Targets) -> tuple[np.ndarray, np.ndarray]:
    """A class scores its worst margin against any other, so one that wins all its duels is the answer."""
    weights, bias = np.zeros((len(targets.values), targets.classes)), np.zeros((targets.classes,) * 2)
    slots = np.arange(targets.classes - 1)
    rivals = slots + (slots >= targets.values[fitted.support_, None])  # libsvm skips a vector's own class
    weights[fitted.support_[:, None], rivals] = np.abs(fitted.dual_coef_.T)
    bias[np.triu_indices(targets.classes, 1)] = fitted.intercept_
    return weights, bias - bias.T + UNBEATABLE * np.eye(targets.classes)
