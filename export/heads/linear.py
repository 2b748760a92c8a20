"""Learners whose graph is a matrix product or two."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat
from scipy.special import softmax
from sklearn import linear_model
from sklearn.cross_decomposition import PLSRegression
from sklearn.naive_bayes import GaussianNB

from export.graphs.ops import Var, floats, ints, op, total
from export.heads.learner import Learner, Targets, quietly

LEAST_SCATTER = 1e-5  # outputs that sum to 1 have none in one direction


class Linear(Learner):
    """Scores that are linear in the features. For classes, their softmax."""

    def _learnt(self, weights: np.ndarray, bias: np.ndarray, targets: Targets) -> None:
        """`weights` are outputs x features."""
        self.weights_ = weights.reshape(np.size(bias), -1).T.astype(np.float32)
        self.bias_, self.numeric_ = np.ravel(bias).astype(np.float32), targets.numeric

    def predict(self, rows: np.ndarray) -> np.ndarray:
        scores = rows @ self.weights_ + self.bias_
        return scores if self.numeric_ else softmax(scores, axis=1)

    def graph(self, rows: Var) -> Var:
        scores = op.gemm(rows, floats(self.weights_), floats(self.bias_))
        return scores if self.numeric_ else op.softmax(scores, axis=1)


@dataclass
class Ridge(Linear):
    """Ridge regression, onto one-hot labels for classes. `alpha` is per row, to suit any amount of data."""

    alpha: Annotated[float, Field(ge=1e-6)] = 0.5

    grid = {"alpha": [1, 0.1, 0.01, 0.001, 0.0001]}

    def fit(self, rows: np.ndarray, targets: Targets) -> "Ridge":
        weights = None if targets.numeric else _evened_out(targets)
        with quietly():
            fitted = linear_model.Ridge(self.alpha * len(rows), solver="cholesky")
            fitted.fit(rows, targets.matrix, sample_weight=weights)
        self._learnt(fitted.coef_, fitted.intercept_, targets)
        return self


@dataclass
class Discriminant(Ridge):
    """Linear discriminant analysis, with the classes' shared covariance shrunk by `alpha`.

    Ridge's outputs alone squeeze out a middle stage, which no straight line parts from both its neighbours.
    The nearest class mean among those outputs is the discriminant (Hastie, Buja and Tibshirani 1995).
    """

    def fit(self, rows: np.ndarray, targets: Targets) -> "Discriminant":
        super().fit(rows, targets)
        if targets.numeric:
            return self
        shares = (weights := _evened_out(targets)) / weights.sum()
        priors, outputs = shares @ targets.matrix, rows @ self.weights_ + self.bias_.astype(np.float64)
        means = (targets.matrix.T * shares) @ outputs / priors[:, None] - priors
        within = priors[:, None] * means - (means.T * priors) @ means
        within = (within + within.T) / 2 + LEAST_SCATTER * np.eye(targets.classes)
        scoring = np.linalg.solve(within, means.T)
        distances = (means * scoring.T).sum(axis=1)
        # Calibration sets the sharpness later, from scores that must not have saturated.
        gain = 1 / max(distances.mean(), 1)
        bias = (self.bias_ - priors) @ scoring - distances / 2
        self._learnt(gain * (self.weights_ @ scoring).T, gain * bias, targets)
        return self


def _evened_out(targets: Targets) -> np.ndarray:
    """Shrinkage would hand a rare class's fruit to the common ones, so none weighs under half of any."""
    counts = targets.matrix.sum(axis=0, dtype=np.float64)
    return np.maximum(1, counts.max() / 2 / counts)[targets.values]


@dataclass
class Logistic(Linear):
    C: PositiveFloat = 1.0

    regresses = False

    def fit(self, rows: np.ndarray, targets: Targets) -> "Logistic":
        with quietly():
            fitted = linear_model.LogisticRegression(C=self.C, max_iter=1000).fit(rows, targets.values)
        weights, bias = fitted.coef_, fitted.intercept_
        if targets.classes == 2:  # scikit-learn scores only the second class
            weights, bias = np.vstack([0 * weights, weights]), np.append(0, bias)
        self._learnt(weights, bias, targets)
        return self


@dataclass
class PartialLeastSquares(Linear):
    """The usual model for spectra, whose bands rise and fall together. For classes it is PLS-DA."""

    components: Annotated[int, Field(ge=1, le=200)] = 2

    grid = {"components": [1, 2, 3, 4, 6, 8, 12, 16]}

    def fit(self, rows: np.ndarray, targets: Targets) -> "PartialLeastSquares":
        rows, answers = rows.astype(np.float64), targets.matrix
        mean = rows.mean(axis=0)
        rank = np.linalg.matrix_rank(rows[:: -(-len(rows) // 500)] - mean, rtol=1e-5)
        weights = np.zeros((answers.shape[1], rows.shape[1]))
        if rank:
            with quietly():
                weights = PLSRegression(min(self.components, rank), scale=False).fit(rows, answers).coef_
        self._learnt(weights, answers.mean(axis=0) - weights @ mean, targets)
        return self


@dataclass
class NaiveBayes(Learner):
    """Gaussian. `smoothing` is added to every variance, as a share of the largest."""

    smoothing: Annotated[float, Field(ge=1e-9, le=1)] = 1e-4

    regresses = False

    def fit(self, rows: np.ndarray, targets: Targets) -> "NaiveBayes":
        fitted = GaussianNB(var_smoothing=self.smoothing).fit(rows.astype(np.float64), targets.values)
        fitted.var_ = fitted.var_.clip(1e-12)
        self.fitted_ = fitted
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.fitted_.predict_proba(rows.astype(np.float64))

    def graph(self, rows: Var) -> Var:
        means, variances = self.fitted_.theta_, self.fitted_.var_
        offsets = op.mul(
            op.sub(op.unsqueeze(rows, ints([1])), floats(means)), floats((2 * variances) ** -0.5)
        )
        bias = np.log(self.fitted_.class_prior_) - np.log(variances).sum(axis=1) / 2
        return op.softmax(op.sub(floats(bias - bias.max()), total(op.mul(offsets, offsets), [2])), axis=1)
