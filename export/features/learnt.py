"""Features from a network that was trained on other pictures, and is left as it is."""

from collections.abc import Sequence
from pathlib import Path

from export.features.mobilenet import HUB_NAME, MobileNet
from export.features.region import Columns, Region
from export.features.weights import read_weights
from export.graphs.ops import Var, floats, op, reshape, shape_of, total

STAGES = (
    *(f"blocks.{block}.inner" for block in ("0.0", "1.0", "1.1", "2.0", "2.2", "3.1", "4.0")),
    "blocks.5.0",
)


def mobilenet(region: Region, stages: Sequence[str] = STAGES, weights: Path | None = None) -> Columns:
    """MobileNetV3-Small's maps at several depths, each averaged over the fruit."""
    maps = dict(MobileNet(read_weights(HUB_NAME, weights)).maps(region.rgb, region.mask))
    pooled = [_mean_over_fruit(maps[stage], region.mask) for stage in stages]
    names = [f"{stage} #{channel}" for stage in stages for channel in range(shape_of(maps[stage])[1])]
    return Columns(op.concat(pooled, axis=1), names)


def _mean_over_fruit(maps: Var, mask: Var) -> Var:
    patches, channels, height, width = shape_of(maps)
    cover = op.resize(mask, None, None, op.const([patches, 1, height, width]), mode="linear")
    cover = op.div(cover, op.max([total(cover, [2, 3], keep=True), floats(1e-6)]))
    return reshape(
        op.matmul(reshape(maps, patches, channels, -1), reshape(cover, patches, -1, 1)), patches, channels
    )
