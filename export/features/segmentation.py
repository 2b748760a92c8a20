"""Parting an object from its background by grey level, inside a graph."""

import numpy as np

from export.features.counting import counts
from export.features.region import Region
from export.graphs.ops import Var, doubles, floats, ints, op, reshape, shape_of, to_float, total, window

BLOB_CELLS = 32  # blobs are told apart on a grid at most this many cells across


def otsu_foreground(region: Region, level: int | None) -> Var:
    """1 on the side of the grey level that holds the lesser part of the border, else 0."""
    cut = _otsu_level(region) if level is None else floats(level)
    bright = to_float(op.greater(region.grey, cut))
    border = np.ones(shape_of(bright)[2:])
    border[1:-1, 1:-1] = 0
    rim = op.gather_elements(reshape(bright, -1), ints(np.flatnonzero(border)))
    background = to_float(op.greater(op.reduce_mean(rim), floats(0.5)))
    return op.abs(op.sub(bright, background))


def _otsu_level(region: Region) -> Var:
    """In doubles, since neighbouring levels score almost the same."""
    histogram = op.cast(reshape(counts(region.grey, region.mask, 256), 256), to=np.float64)
    weighted = op.mul(histogram, doubles(np.arange(256)))
    below, sum_below = op.cumsum(histogram, ints(0)), op.cumsum(weighted, ints(0))
    pixels = total(histogram, [0])
    gap = op.sub(op.mul(below, total(weighted, [0])), op.mul(sum_below, pixels))
    between = op.div(op.mul(gap, gap), op.add(op.mul(below, op.sub(pixels, below)), doubles(1e-9)))
    shortfall = op.sub(between, op.reduce_max(between))
    return to_float(op.arg_max(to_float(shortfall), keepdims=0))


def largest_blob(mask: Var) -> Var:
    """Of a 1 x 1 x height x width mask. Cells that touch, even at a corner, belong to one blob."""
    height, width = shape_of(mask)[2:]
    cell = -(-max(height, width) // BLOB_CELLS)
    padded = op.pad(mask, ints([0, 0, 0, 0, 0, 0, -height % cell, -width % cell]))
    cover = op.average_pool(padded, kernel_shape=[cell] * 2, strides=[cell] * 2)
    shape, occupied = shape_of(cover), op.sign(cover)

    def spread(_round: Var, _changed: Var, labels: Var) -> list[Var]:
        grown = op.mul(op.max_pool(labels, kernel_shape=[3, 3], pads=[1] * 4)[0], occupied)
        return [op.greater(op.reduce_max(op.sub(grown, labels), keepdims=0), floats(0)), grown]

    cells = int(np.prod(shape))
    numbered = op.mul(floats(np.arange(1, cells + 1).reshape(shape)), occupied)
    labels = reshape(op.loop(ints([cells]), op.const([True]), [numbered], body=spread)[0], *shape)
    largest = op.arg_max(reshape(counts(labels, cover, cells + 1), -1), keepdims=0)
    chosen = to_float(op.equal(labels, to_float(largest)))
    enlarged = op.resize(chosen, None, floats([1, 1, cell, cell]), mode="nearest")
    return op.mul(window(enlarged, 0, 0, height, width), mask)
