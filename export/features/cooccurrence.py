"""Texture from how often grey levels lie side by side."""

from collections.abc import Sequence

import numpy as np

from export.features.counting import entropy, shares
from export.features.region import Columns, Region
from export.graphs.ops import Var, floats, ints, op, reshape, shape_of, total

DIRECTIONS = {0: (0, 1), 45: (1, 1), 90: (1, 0), 135: (1, -1)}  # degrees: steps down and to the right


def glcm(region: Region, levels: int = 32, steps: Sequence[int] = (1, 2)) -> Columns:
    """Five statistics of the grey-level co-occurrence matrix, for each step and direction."""
    values: list[Var] = []
    names: list[str] = []
    for step in steps:
        for degrees, (down, right) in DIRECTIONS.items():
            statistics = _statistics(_matrix(region, levels, step * down, step * right), levels)
            values += statistics.values()
            names += [f"GLCM {name} {step} px {degrees}°" for name in statistics]
    return Columns(op.concat(values, axis=1), names)


def _matrix(region: Region, levels: int, down: int, right: int) -> Var:
    """Symmetric and flattened, over the pairs that lie wholly in the mask: patches x 1 x levels²."""
    height, width = shape_of(region.mask)[2:]

    def window(planes: Var, top: int, left: int) -> Var:
        return op.slice(
            planes, ints([top, left]), ints([top + height - down, left + width - abs(right)]), ints([2, 3])
        )

    here, there = (0, max(-right, 0)), (down, max(right, 0))
    level = op.floor(op.mul(region.grey, floats(levels / 256)))
    pairs = op.add(op.mul(window(level, *here), floats(levels)), window(level, *there))
    counted = shares(pairs, op.mul(window(region.mask, *here), window(region.mask, *there)), levels**2)
    square = reshape(counted, region.patches, levels, levels)
    symmetric = op.mul(op.add(square, op.transpose(square, perm=[0, 2, 1])), floats(0.5))
    return reshape(symmetric, region.patches, 1, levels**2)


def _statistics(matrix: Var, levels: int) -> dict[str, Var]:
    i, j = np.indices((levels, levels)).reshape(2, -1)

    def expected(values: Var) -> Var:
        return total(op.mul(matrix, values), [2])

    offset = op.sub(floats(i), op.unsqueeze(expected(floats(i)), ints([2])))
    variance, inertia = expected(op.mul(offset, offset)), expected(floats((i - j) ** 2))
    return {
        "energy": expected(matrix),
        "inertia": inertia,
        "correlation": op.sub(floats(1), op.div(inertia, op.max([op.add(variance, variance), floats(1e-9)]))),
        "inverse difference": expected(floats(1 / (1 + (i - j) ** 2))),
        "entropy": entropy(matrix),
    }
