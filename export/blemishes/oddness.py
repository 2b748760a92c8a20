"""How unlike sound fruit a whole fruit looks: a Mahalanobis distance, for damage that no drawing foresaw."""

from dataclasses import dataclass

import numpy as np
from sklearn.utils.extmath import randomized_svd

from export.graphs.ops import Var, floats, op, squared, total

DIRECTIONS = 96
NOISE = 0.3  # the variance that is allowed in every direction, where a feature's own is 1


@dataclass(frozen=True)
class Oddness:
    mean: np.ndarray
    spread: np.ndarray
    usual: np.ndarray  # features x directions in which sound fruit vary, so that they count for less

    @classmethod
    def fit(cls, looks: np.ndarray) -> "Oddness":
        mean, spread = looks.mean(axis=0), looks.std(axis=0)
        spread = spread + 0.02 * spread.mean() + 1e-4
        _, sizes, directions = randomized_svd((looks - mean) / spread, DIRECTIONS, random_state=0)
        variances = sizes**2 / len(looks)
        return cls(mean, spread, directions.T * np.sqrt(variances / (variances + NOISE)))

    def graph(self, look: Var) -> Var:
        standard = op.div(op.sub(look, floats(self.mean)), floats(self.spread))
        explained = total(squared(op.matmul(standard, floats(self.usual))), [0])
        return op.relu(op.sub(total(squared(standard), [0]), explained))
