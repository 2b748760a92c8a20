"""How much of a fruit is of each colour."""

from itertools import product
from typing import Annotated

import numpy as np
from pydantic import Field

from export.features.region import Columns, Region
from export.graphs.ops import Var, floats, ints, op, reshape, shape_of, total

Bins = Annotated[int, Field(ge=2, le=24)]

SAMPLES_ACROSS = 32
DARKNESS = 24  # added to R + G + B, so that noise in near-black pixels has no hue
# Each axis: its weights on R, G and B, and the span that fruit and leaves cover.
_REDNESS = (1, -1, 0), (-0.25, 0.7)
_YELLOWNESS = (1, 1, -2), (-0.3, 0.95)
_BRIGHTNESS = (1 / 3, 1 / 3, 1 / 3), (20, 220)


def palette(region: Region, redness: Bins = 12, yellowness: Bins = 8, brightness: Bins = 3) -> Columns:
    """The square root of a joint histogram, with that many bins on each axis.

    Redness and yellowness are relative to brightness, and each pixel is shared between neighbouring
    bins, so a small change of light is a small change here.
    """
    small = region.subsampled(max(1, shape_of(region.mask)[2] // SAMPLES_ACROSS))
    pixels, mask = reshape(small.rgb, region.patches, 3, -1), reshape(small.mask, region.patches, 1, -1)
    light = op.add(total(pixels, [1], keep=True), floats(DARKNESS))

    def votes(axis: tuple[tuple[float, ...], tuple[float, float]], bins: int, relative: bool) -> Var:
        weights, (low, high) = axis
        value = op.matmul(floats([weights]), pixels)
        place = op.mul(
            op.sub(op.div(value, light) if relative else value, floats(low)),
            floats((bins - 1) / (high - low)),
        )
        distance = op.abs(
            op.sub(op.clip(place, floats(0), floats(bins - 1)), floats(np.arange(bins)[:, None]))
        )
        return op.relu(op.sub(floats(1), distance))

    lit = op.mul(votes(_BRIGHTNESS, brightness, relative=False), mask)
    yellow = votes(_YELLOWNESS, yellowness, relative=True)
    joint = op.mul(op.unsqueeze(yellow, ints([2])), op.unsqueeze(lit, ints([1])))
    joint = op.transpose(reshape(joint, region.patches, yellowness * brightness, -1), perm=[0, 2, 1])
    counts = reshape(op.matmul(votes(_REDNESS, redness, relative=True), joint), region.patches, -1)
    values = op.sqrt(op.div(counts, op.max([total(mask, [2]), floats(1)])))
    names = [
        f"palette r{r} y{y} b{b}" for r, y, b in product(range(redness), range(yellowness), range(brightness))
    ]
    return Columns(values, names, common_scale=True)
