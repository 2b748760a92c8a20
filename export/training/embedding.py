"""A short description of a fruit, for finding the training photos that are most like it."""

from dataclasses import dataclass

import numpy as np
from sklearn.utils.extmath import randomized_svd

from export.graphs.ops import Var, floats, op
from export.heads.examples import Examples
from export.heads.scaling import Scaling

DIMENSIONS = 24
ENOUGH_PHOTOS = 2000


@dataclass(frozen=True)
class Embedding:
    """The leading principal components of the scaled features. It knows nothing of the labels."""

    mean: np.ndarray
    projection: np.ndarray

    @classmethod
    def fit(cls, examples: Examples) -> "Embedding":
        rows = examples.plain[:: len(examples.plain) // ENOUGH_PHOTOS + 1].mean(axis=1)
        scaling = Scaling.fit(rows, examples.blocks)
        axes = randomized_svd(scaling.apply(rows), min(DIMENSIONS, *rows.shape), random_state=0)[2]
        return cls(scaling.mean, ((axes * scaling.gain).T / np.sqrt(rows.shape[1])).astype(np.float32))

    def apply(self, features: np.ndarray) -> np.ndarray:
        return (features.mean(axis=-2) - self.mean) @ self.projection

    def graph(self, features: Var) -> Var:
        centred = op.sub(op.reduce_mean(features, axes=[0], keepdims=0), floats(self.mean))
        return op.matmul(centred, floats(self.projection))
