"""Bringing features to a common scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from export.graphs.ops import Var, floats, op


@dataclass(frozen=True)
class Block:
    """The columns that one feature fills."""

    name: str
    span: slice
    common_scale: bool = False


@dataclass(frozen=True)
class Scaling:
    mean: np.ndarray
    gain: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray, blocks: Sequence[Block]) -> "Scaling":
        mean, deviation = rows.mean(axis=0, dtype=np.float64), rows.std(axis=0).astype(np.float64)
        for block in blocks:
            if block.common_scale:
                deviation[block.span] = np.sqrt(np.mean(deviation[block.span] ** 2))
        constant = deviation <= 1e-5 * np.abs(mean) + 1e-7  # but for rounding
        return cls(mean.astype(np.float32), (1 / np.where(constant, 1, deviation)).astype(np.float32))

    def apply(self, rows: np.ndarray) -> np.ndarray:
        return (rows - self.mean) * self.gain

    def graph(self, rows: Var) -> Var:
        return op.mul(op.sub(rows, floats(self.mean)), floats(self.gain))
