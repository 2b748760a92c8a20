"""Histograms inside a graph."""

import numpy as np

from export.graphs.ops import Var, floats, ints, op, reshape, shape_of, total


def shares(bins: Var, weights: Var, size: int) -> Var:
    """Histograms over the last two axes, each summing to 1, or to 0 where nothing has weight."""
    leading = shape_of(bins)[:-2]
    count = int(np.prod(leading))
    weights = reshape(op.expand(weights, ints(shape_of(bins))), count, -1)
    indices = reshape(op.cast(bins, to=np.int64), count, -1)
    sums = op.scatter_elements(floats(np.zeros((count, size))), indices, weights, axis=1, reduction="add")
    return reshape(op.div(sums, op.max([total(sums, [1], keep=True), floats(1e-9)])), *leading, size)


def entropy(histograms: Var) -> Var:
    """In bits, over the last axis."""
    logs = op.log(op.max([histograms, floats(1e-30)]))
    return op.mul(total(op.mul(histograms, logs), [-1]), floats(-1 / np.log(2)))
