"""Shorthand for building graphs with spox, at the one opset that every board's runtime takes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import spox.opset.ai.onnx.v17 as op
from spox import Var

__all__ = ["Var", "floats", "ints", "op", "reshape", "shape_of", "to_float", "total"]


def floats(values: Any) -> Var:
    return op.const(np.asarray(values, np.float32))


def ints(values: Any) -> Var:
    return op.const(np.asarray(values, np.int64))


def to_float(tensor: Var) -> Var:
    return op.cast(tensor, to=np.float32)


def reshape(tensor: Var, *shape: int) -> Var:
    return op.reshape(tensor, ints(shape))


def total(tensor: Var, axes: Sequence[int], keep: bool = False) -> Var:
    return op.reduce_sum(tensor, ints(axes), keepdims=int(keep))


def shape_of(tensor: Var) -> tuple[int, ...]:
    """Sizes are fixed when a graph is built, since a model takes one crop of one size."""
    return tuple(int(size or 0) for size in tensor.unwrap_tensor().shape or ())
