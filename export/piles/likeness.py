"""A few numbers for each fruit, in which those that look alike lie close. All the screens work on these."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.utils.extmath import randomized_svd

from export.heads.scaling import Block, Scaling

DIMENSIONS = 128
COLOUR_SHARE = 0.3  # of the features' variance
SKIN = np.array([0.5, 1, 1], np.float32)  # lightness counts for less, since lamps change it too


@dataclass(frozen=True)
class Likeness:
    """The features' leading principal components, and the colour. The features' variance comes to 1."""

    middle: np.ndarray
    projection: np.ndarray
    colour_gain: np.ndarray

    @classmethod
    def among(cls, features: np.ndarray, colours: np.ndarray, blocks: Sequence[Block]) -> "Likeness":
        scaling = Scaling.fit(features, blocks)
        scaled = scaling.apply(features)
        axes = randomized_svd(scaled, min(DIMENSIONS, *scaled.shape), n_iter=2, random_state=0)[2]
        projection = (axes * scaling.gain).T / np.sqrt(scaled.var(axis=0).sum() + 1e-6)
        colour_gain = SKIN * np.sqrt(COLOUR_SHARE / ((colours * SKIN).var(axis=0).sum() + 1))
        return cls(scaling.mean, projection.astype(np.float32), colour_gain.astype(np.float32))

    def places(self, features: np.ndarray, colours: np.ndarray) -> np.ndarray:
        return np.hstack([(features - self.middle) @ self.projection, colours * self.colour_gain])
