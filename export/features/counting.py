"""Histograms inside a graph."""

import numpy as np

from export.graphs.ops import Var, floats, ints, op, ratio, reshape, shape_of, total


def counts(bins: Var, weights: Var, size: int) -> Var:
    """Histograms over the last two axes: each bin holds the sum of its pixels' weights."""
    leading = shape_of(bins)[:-2]
    count = int(np.prod(leading))
    if shape_of(weights) != shape_of(bins):
        weights = op.expand(weights, ints(shape_of(bins)))
    indices = reshape(op.cast(bins, to=np.int64), count, -1)
    empty = op.constant_of_shape(ints([count, size]))
    sums = op.scatter_elements(empty, indices, reshape(weights, count, -1), axis=1, reduction="add")
    return reshape(sums, *leading, size)


def normalised(histograms: Var) -> Var:
    """Each summing to 1 over the last axis, or to 0 where it is empty."""
    return ratio(histograms, total(histograms, [-1], keep=True))


def shares(bins: Var, weights: Var, size: int) -> Var:
    return normalised(counts(bins, weights, size))


def entropy(histograms: Var) -> Var:
    """In bits, over the last axis."""
    logs = op.log(op.max([histograms, floats(1e-30)]))
    return op.mul(total(op.mul(histograms, logs), [-1]), floats(-1 / np.log(2)))
