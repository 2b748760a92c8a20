"""Features from a network that was trained on other pictures, and is left as it is."""

from pathlib import Path

import numpy as np

from edge.errors import FileError
from export.features.mobilenet import HUB_NAME, MobileNet
from export.features.region import Columns, Region
from export.features.weights import read_weights
from export.graphs.ops import Var, floats, ints, op, reshape, shape_of, squared, total

SURFACE = ("blocks.0.0.inner", "blocks.1.0.inner", "blocks.1.1.inner", "blocks.2.0.inner")
PARTS = ("blocks.2.2.inner", "blocks.3.1.inner", "blocks.4.0.inner")
AVERAGED = (*SURFACE, *PARTS)
PAIRED = ("blocks.0.0", "blocks.1.1", "blocks.2.2")
CENTRE_SPREAD = 0.25  # of the crop's side
_ROUNDING = 1e-4  # added under a root, which would magnify it


def mobilenet(region: Region, weights: Path | None = None) -> Columns:
    """MobileNetV3-Small's maps at several depths: their means over the fruit, and how they vary.

    Early maps hold colour and surface. The last ones hold ImageNet's objects, add nothing to ripeness or
    variety, and are not run.
    """
    try:
        maps = dict(MobileNet(read_weights(HUB_NAME, weights)).maps(region.rgb, region.mask))
    except (KeyError, ValueError) as error:
        raise FileError(
            weights or HUB_NAME, f"these are not the weights of {HUB_NAME}; give those"
        ) from error
    covers = covers_of(region.mask)
    evenly = {side: _as_weights(cover) for side, cover in covers.items()}
    values, names = [], []
    for stage in AVERAGED:
        patches, channels, side, _ = shape_of(maps[stage])
        cells = reshape(maps[stage], patches, channels, -1)
        statistics = {stage: (mean := op.matmul(cells, evenly[side]))}
        if stage in SURFACE:
            variance = op.matmul(squared(op.sub(cells, mean)), evenly[side])
            statistics[f"spread of {stage}"] = op.sqrt(op.add(variance, floats(_ROUNDING)))
        values += [reshape(each, patches, channels) for each in statistics.values()]
        names += [f"{name} #{channel}" for name in statistics for channel in range(channels)]
    for stage in PAIRED:
        _, channels, side, _ = shape_of(maps[stage])
        values.append(covariances(maps[stage], covers[side]))
        names += [f"{stage} #{a} with #{b}" for a, b in zip(*np.triu_indices(channels), strict=True)]
    return Columns(op.concat(values, axis=1), names, maps=maps)


def covers_of(mask: Var) -> dict[int, Var]:
    """How much of each cell is fruit, by the height of the maps at each depth."""
    covers = {}
    for _ in range(5):
        mask = op.average_pool(mask, kernel_shape=[2, 2], strides=[2, 2], ceil_mode=1)
        covers[shape_of(mask)[2]] = mask
    return covers


def _as_weights(cover: Var) -> Var:
    """Patches x cells x 1, summing to 1."""
    cells = reshape(cover, shape_of(cover)[0], -1, 1)
    return op.div(cells, op.max([total(cells, [1], keep=True), floats(1e-6)]))


def central_weights(cover: Var, spread: float) -> Var:
    """The middle counts most, since that is where people aim."""
    down, across = (
        np.exp(-0.5 * (((np.arange(n) + 0.5) / n - 0.5) / spread) ** 2) for n in shape_of(cover)[2:]
    )
    return _as_weights(op.mul(cover, floats(np.outer(down, across))))


def covariances(maps: Var, cover: Var) -> Var:
    """Signed roots of the channels' covariances."""
    patches, channels, _, _ = shape_of(maps)
    weights = central_weights(cover, CENTRE_SPREAD)
    cells = reshape(maps, patches, channels, -1)
    centred = op.sub(cells, op.matmul(cells, weights))
    weighted = op.mul(centred, reshape(weights, patches, 1, -1))
    matrix = reshape(op.matmul(weighted, op.transpose(centred, perm=[0, 2, 1])), patches, -1)
    upper = op.gather(
        matrix, ints(np.ravel_multi_index(np.triu_indices(channels), (channels, channels))), axis=1
    )
    return op.div(upper, op.sqrt(op.add(op.abs(upper), floats(_ROUNDING))))
