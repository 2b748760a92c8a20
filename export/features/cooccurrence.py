"""Texture from how often grey levels lie side by side."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from export.features.colour import moments
from export.features.counting import counts, entropy, normalised
from export.features.region import Columns, Region
from export.graphs.ops import Var, floats, ints, op, ratio, reshape, shape_of, squared, total, window

DIRECTIONS = {0: (0, 1), 45: (1, 1), 90: (1, 0), 135: (1, -1)}  # degrees: steps down and to the right

Levels = Annotated[int, Field(ge=2, le=64)]
Distance = Annotated[int, Field(ge=1, le=64)]


def glcm(
    region: Region,
    levels: Levels = 32,
    steps: Annotated[Sequence[Distance], Field(min_length=1, max_length=8)] = (1, 2),
) -> Columns:
    """Five statistics of the grey-level co-occurrence matrix, for each step and direction."""
    parts = [f"{step} px {degrees}°" for step in steps for degrees in DIRECTIONS]
    return Columns.of(_statistics(_pairs(region, levels, steps)), "GLCM {statistic} {part}", parts)


def glcm_summary(region: Region, levels: Levels = 32, step: Distance = 5) -> Columns:
    """The same five statistics at one step: their mean and their range over the four directions."""
    summary = {}
    for name, values in _statistics(_pairs(region, levels, [step])).items():
        summary[f"{name} mean"] = op.reduce_mean(values, axes=[1])
        summary[f"{name} range"] = op.sub(op.reduce_max(values, axes=[1]), op.reduce_min(values, axes=[1]))
    return Columns.of(summary, "GLCM {statistic}")


def bglam(region: Region, levels: Levels = 9) -> Columns:
    """The basic grey-level aura matrix of the eight nearest neighbours. It is symmetric, so half is kept."""
    aura = normalised(reshape(total(_pairs(region, levels, [1]), [1]), region.patches, levels**2))
    rows, columns = np.triu_indices(levels)
    names = [f"BGLAM {row}-{column}" for row, column in zip(rows, columns, strict=True)]
    return Columns(op.gather(aura, ints(rows * levels + columns), axis=1), names)


def _pairs(region: Region, levels: int, steps: Sequence[int]) -> Var:
    """Symmetric counts of the pairs that lie wholly in the mask: patches x offsets x levels x levels."""
    (height, width), reach, slots = shape_of(region.mask)[2:], max(steps), levels + 1
    # Level 0 stands for "outside", and its row and column are dropped at the end.
    level = op.mul(op.floor(op.add(op.mul(region.grey, floats(levels / 256)), floats(1))), region.mask)
    first = op.mul(level, floats(slots))
    second = op.pad(level, ints([0, 0, 0, reach, 0, 0, reach, reach]))
    offsets = [(step * down, step * right) for step in steps for down, right in DIRECTIONS.values()]
    counted = [
        counts(op.add(first, window(second, down, reach + right, height, width)), region.mask, slots**2)
        for down, right in offsets
    ]
    square = reshape(op.concat(counted, axis=1), region.patches, len(offsets), slots, slots)
    inside = window(square, 1, 1, levels, levels)
    return op.add(inside, op.transpose(inside, perm=[0, 1, 3, 2]))


def _statistics(pairs: Var) -> dict[str, Var]:
    """Each is patches x offsets."""
    patches, offsets, levels, _ = shape_of(pairs)
    matrix = normalised(reshape(pairs, patches, offsets, levels**2))
    gaps = (np.subtract.outer(np.arange(levels), np.arange(levels)) ** 2).ravel()
    inertia = total(op.mul(matrix, floats(gaps)), [2])
    variance = squared(moments(normalised(total(pairs, [3])))["deviation"])
    return {
        "energy": total(squared(matrix), [2]),
        "inertia": inertia,
        "correlation": op.sub(floats(1), ratio(inertia, op.add(variance, variance))),
        "inverse difference": total(op.mul(matrix, floats(1 / (1 + gaps))), [2]),
        "entropy": entropy(matrix),
    }
