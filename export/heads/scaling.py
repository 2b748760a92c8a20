"""Bringing features to a common scale."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from export.graphs.ops import Var, floats, op

SENSORS = "sensors"
SENSORS_AGAINST_PICTURE = 0.25  # the least variance that a few readings get beside a picture's many columns

Scale = Literal["standard", "range"]  # to mean 0 and deviation 1, or to between 0 and 1


@dataclass(frozen=True)
class Block:
    """The columns that one feature fills."""

    name: str
    span: slice
    common_scale: bool = False
    weight: float = 1.0
    columns: tuple[str, ...] = ()

    @property
    def width(self) -> int:
        return self.span.stop - self.span.start

    @property
    def names(self) -> list[str]:
        return list(self.columns) or [f"{self.name} {number + 1}" for number in range(self.width)]


def pick_blocks(
    features: np.ndarray, blocks: Sequence[Block], chosen: Sequence[int]
) -> tuple[np.ndarray, list[Block]]:
    """Some of the blocks, as if they alone had been computed."""
    picked = [blocks[index] for index in chosen]
    ends = np.cumsum([block.width for block in picked]).tolist()
    moved = [
        replace(block, span=slice(end - block.width, end)) for block, end in zip(picked, ends, strict=True)
    ]
    return np.concatenate([features[..., block.span] for block in picked], axis=-1), moved


@dataclass(frozen=True)
class Scaling:
    """In float32 here as in the graph, so that a tree's thresholds meet the very same numbers."""

    mean: np.ndarray
    gain: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray, blocks: Sequence[Block], scale: Scale = "standard") -> "Scaling":
        if scale == "range":
            origin, spread = rows.min(axis=0), np.ptp(rows, axis=0).astype(np.float64)
        else:
            origin = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
            spread = (rows - origin).std(axis=0).astype(np.float64)
        weights = np.ones(rows.shape[1])
        for block in blocks:
            weights[block.span] = block.weight
            if block.common_scale:
                spread[block.span] = np.sqrt(np.mean(spread[block.span] ** 2))
            if block.name == SENSORS:
                others = rows.shape[1] - block.width
                weights[block.span] *= np.sqrt(max(1, SENSORS_AGAINST_PICTURE * others / block.width))
        constant = spread <= 1e-5 * np.abs(origin) + 1e-7  # but for rounding
        return cls(origin.astype(np.float32), (weights / np.where(constant, 1, spread)).astype(np.float32))

    def apply(self, rows: np.ndarray) -> np.ndarray:
        return (rows.astype(np.float32, copy=False) - self.mean) * self.gain

    def graph(self, rows: Var) -> Var:
        return op.mul(op.sub(rows, floats(self.mean)), floats(self.gain))
