"""How unlike anything taught a fruit is."""

from dataclasses import dataclass

import numpy as np

from export.graphs.ops import Var, floats, op, total
from export.heads.scaling import Scaling
from export.training.examples import Examples

PROTOTYPES_PER_CLASS = 16
MARGIN = 1.3


@dataclass(frozen=True)
class Novelty:
    """The distance to the nearest of some typical training rows."""

    scaling: Scaling
    prototypes: np.ndarray

    @classmethod
    def fit(cls, examples: Examples) -> "Novelty":
        rows, labels = examples.training_rows()
        scaling, rng = Scaling.fit(rows, examples.blocks), np.random.default_rng(0)
        chosen = [
            rng.permutation(np.flatnonzero(labels == each))[:PROTOTYPES_PER_CLASS]
            for each in np.unique(labels)
        ]
        return cls(scaling, scaling.apply(rows[np.concatenate(chosen)]))

    def score(self, features: np.ndarray) -> np.ndarray:
        """From ... x patches x features to one number for each."""
        rows = self.scaling.apply(features)
        nearest = ((self.prototypes**2).sum(axis=1) - 2 * rows @ self.prototypes.T).min(axis=-1)
        return (nearest + (rows**2).sum(axis=-1)).mean(axis=-1) / features.shape[-1]

    def graph(self, features: Var) -> Var:
        rows = self.scaling.graph(features)
        offsets = op.gemm(rows, floats(-2 * self.prototypes.T), floats((self.prototypes**2).sum(axis=1)))
        squared = op.add(op.reduce_min(offsets, axes=[1], keepdims=0), total(op.mul(rows, rows), [1]))
        return op.div(op.reduce_mean(squared, keepdims=0), floats(self.prototypes.shape[1]))


def unknown_threshold(held_out: np.ndarray) -> float:
    """From the novelty of held-out photos, degraded as a station sees them."""
    return float(np.quantile(held_out, 0.99) * MARGIN)
