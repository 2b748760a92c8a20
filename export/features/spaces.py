"""Colour spaces, from a region's sRGB."""

import numpy as np

from export.graphs.ops import Var, floats, ints, op, reshape, shape_of, to_float

_LEVELS = np.arange(256) / 255
_LINEAR = np.where(_LEVELS > 0.04045, ((_LEVELS + 0.055) / 1.055) ** 2.4, _LEVELS / 12.92)
_XYZ = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
)
_D65 = np.array([[0.95047], [1], [1.08883]])
_TOE, _TOE_SLOPE = 0.008856, 7.787  # below which CIE's curve is a line, not a cube root


def lab(rgb: Var) -> Var:
    """CIE L*, a* and b* as planes."""
    linear = op.gather_elements(floats(_LINEAR), op.cast(reshape(rgb, -1), to=np.int64))
    xyz = op.matmul(floats(_XYZ / _D65), reshape(linear, shape_of(rgb)[0], 3, -1))
    above = op.max([xyz, floats(_TOE)])
    root = op.exp(op.mul(op.log(above), floats(1 / 3)))
    curved = op.sub(op.add(root, op.mul(op.sub(xyz, above), floats(_TOE_SLOPE))), floats(16 / 116))
    return reshape(op.matmul(floats([[0, 116, 0], [500, -500, 0], [0, 200, -200]]), curved), *shape_of(rgb))


def hsv(rgb: Var, turn: float = 1) -> tuple[Var, Var, Var]:
    """Hue from 0 to just short of `turn`, and saturation and value from 0 to 1. Grey has hue 0."""
    red, green, blue = (op.gather(rgb, ints([channel]), axis=1) for channel in range(3))
    top = op.max([red, green, blue])
    chroma = op.sub(top, op.min([red, green, blue]))

    def sixths(start: int, rising: Var, falling: Var) -> Var:
        return op.add(op.mul(chroma, floats(start)), op.sub(rising, falling))

    # Whole numbers until the one division, so a hue on the edge of a bin always falls the same way.
    place = op.where(op.equal(green, top), sixths(2, blue, red), sixths(4, red, green))
    place = op.where(op.equal(red, top), op.sub(green, blue), place)
    circle = op.max([op.mul(chroma, floats(6)), floats(1)])
    place = op.add(place, op.mul(circle, to_float(op.less(place, floats(0)))))
    hue = op.div(op.mul(place, floats(turn)), circle)
    return hue, op.div(chroma, op.max([top, floats(1)])), op.div(top, floats(255))
