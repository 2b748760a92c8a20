"""Shorthand for building graphs with spox, at the one opset that every board's runtime takes."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import spox.opset.ai.onnx.v17 as op
from spox import Var

__all__ = [
    "Var",
    "angle",
    "doubles",
    "floats",
    "ints",
    "op",
    "ratio",
    "reshape",
    "shape_of",
    "squared",
    "to_float",
    "total",
    "window",
]


def floats(values: Any) -> Var:
    return _constant(np.asarray(values, np.float32))


def doubles(values: Any) -> Var:
    return _constant(np.asarray(values, np.float64))


def ints(values: Any) -> Var:
    return _constant(np.asarray(values, np.int64))


def _constant(array: np.ndarray) -> Var:
    """Axes, shapes and scalars recur, and sharing them takes a third of the nodes out of a graph."""
    return _shared(array.tobytes(), array.dtype.str, array.shape) if array.size <= 8 else op.const(array)


@lru_cache(maxsize=1024)
def _shared(content: bytes, dtype: str, shape: tuple[int, ...]) -> Var:
    return op.const(np.frombuffer(content, dtype).reshape(shape))


def to_float(tensor: Var) -> Var:
    return op.cast(tensor, to=np.float32)


def reshape(tensor: Var, *shape: int) -> Var:
    return op.reshape(tensor, ints(shape))


def total(tensor: Var, axes: Sequence[int], keep: bool = False) -> Var:
    return op.reduce_sum(tensor, ints(axes), keepdims=int(keep))


def shape_of(tensor: Var) -> tuple[int, ...]:
    """Sizes are fixed when a graph is built, since a model takes one crop of one size."""
    return tuple(int(size or 0) for size in tensor.unwrap_tensor().shape or ())


def ratio(part: Var, whole: Var) -> Var:
    """`part` over `whole`, which is never negative; 0 where both are 0."""
    return op.div(part, op.max([whole, floats(1e-12)]))


def squared(tensor: Var) -> Var:
    return op.mul(tensor, tensor)


def angle(y: Var, x: Var) -> Var:
    """atan2, which ONNX lacks, in (-π, π]. A `y` that is below 0 only by rounding counts as 0."""
    acute = op.atan(ratio(op.abs(y), op.abs(x)))
    upper = op.where(op.less(x, floats(0)), op.sub(floats(np.pi), acute), acute)
    return op.where(op.less(y, floats(-1e-6)), op.neg(upper), upper)


def window(tensor: Var, top: int, left: int, height: int, width: int) -> Var:
    """Of the last two axes."""
    return op.slice(tensor, ints([top, left]), ints([top + height, left + width]), ints([-2, -1]))
