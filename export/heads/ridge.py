"""The default recipe's classifier."""

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import Ridge

from export.graphs.converted import converted
from export.graphs.ops import Var, op


class RidgeScorer(ClassifierMixin, BaseEstimator):
    """Ridge regression onto one-hot labels. `alpha` is per row, so it suits any amount of data."""

    def __init__(self, alpha: float = 0.5) -> None:
        self.alpha = alpha

    def fit(self, rows: np.ndarray, labels: np.ndarray) -> "RidgeScorer":
        self.classes_, indices = np.unique(labels, return_inverse=True)
        targets = np.eye(len(self.classes_), dtype=np.float32)[indices]
        self.ridge_ = Ridge(self.alpha * len(rows), solver="cholesky").fit(rows, targets)
        return self

    def predict_proba(self, rows: np.ndarray) -> np.ndarray:
        return softmax(self.ridge_.predict(rows), axis=1)

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(rows).argmax(axis=1)]

    def graph(self, rows: Var) -> Var:
        return op.softmax(converted(self.ridge_, rows), axis=1)
