"""Regions: which of a crop's pixels the features see. Each maps a `Cutout` to another, so they chain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from export.features.region import Region
from export.features.segmentation import largest_blob, otsu_foreground
from export.graphs.ops import Var, floats, ints, op, reshape, shape_of, to_float, total
from export.steps import Step

Side = Annotated[int, Field(ge=16, le=1024)]


@dataclass(frozen=True)
class Cutout:
    """Pixels that are still bytes, so that what a region cuts away is never converted."""

    image: Var  # patches x height x width x 3
    mask: Var  # patches x height x width

    @property
    def region(self) -> Region:
        planes = op.transpose(self.image, perm=[0, 3, 1, 2])
        return Region(to_float(planes), to_float(op.unsqueeze(self.mask, ints([1]))))

    def window(self, corner: Var, side: int) -> "Cutout":
        end, axes = op.add(corner, ints(side)), ints([1, 2])
        return Cutout(
            reshape(op.slice(self.image, corner, end, axes), 1, side, side, 3),
            reshape(op.slice(self.mask, corner, end, axes), 1, side, side),
        )

    def masked_by(self, mask: Var) -> "Cutout":
        return Cutout(self.image, reshape(op.cast(mask, to=np.uint8), *shape_of(self.mask)))


def whole(cutout: Cutout) -> Cutout:
    """All of the fruit."""
    return cutout


def centre(cutout: Cutout, side: Side) -> Cutout:
    """A square in the middle of the crop."""
    return cutout.window(ints([(length - side) // 2 for length in shape_of(cutout.mask)[1:]]), side)


def thorns(
    cutout: Cutout,
    reach: Annotated[int, Field(ge=1, le=15)] = 3,
    contrast: Annotated[float, Field(ge=0, le=255)] = 20,
) -> Cutout:
    """Details up to twice `reach` across: where grey closing minus opening exceeds `contrast`."""
    region = cutout.region

    def brightest(plane: Var) -> Var:
        for reaches in ([reach, 0], [0, reach]):  # a square's maximum is that of its columns' maxima
            plane = op.max_pool(plane, kernel_shape=[2 * each + 1 for each in reaches], pads=reaches * 2)[0]
        return plane

    def darkest(plane: Var) -> Var:
        return op.neg(brightest(op.neg(plane)))

    grey = region.centred_grey
    thin = op.greater(op.sub(darkest(brightest(grey)), brightest(darkest(grey))), floats(contrast))
    return cutout.masked_by(op.mul(to_float(thin), region.mask))


def threshold(cutout: Cutout, level: Annotated[int, Field(ge=0, le=254)] | None = None) -> Cutout:
    """The largest object on the side of a grey level (Otsu's, unless given) that the border is not on."""
    return cutout.masked_by(largest_blob(otsu_foreground(cutout.region, level)))


def patches(cutout: Cutout, side: Side) -> Cutout:
    """Four squares that meet at the mask's centroid, moved to fit the crop. Each is graded on its own."""
    mask, (height, width) = to_float(cutout.mask), shape_of(cutout.mask)[1:]
    area = op.max([total(mask, [1, 2]), floats(1)])
    sums = [
        total(op.mul(total(mask, [across]), floats(np.arange(length))), [1])
        for across, length in ((2, height), (1, width))
    ]
    centroid = op.round(op.div(op.concat(sums, axis=0), area))
    meeting = op.min([op.max([centroid, floats(side)]), floats([height - side, width - side])])
    squares = [
        cutout.window(op.add(op.cast(meeting, to=np.int64), ints([down, right])), side)
        for down in (-side, 0)
        for right in (-side, 0)
    ]
    return Cutout(
        op.concat([each.image for each in squares], axis=0),
        op.concat([each.mask for each in squares], axis=0),
    )


REGIONS: dict[str, Callable[..., Cutout]] = {
    "whole": whole,
    "centre": centre,
    "thorns": thorns,
    "threshold": threshold,
    "patches": patches,
}


def cut_region(steps: Sequence[Step], image: Var, mask: Var) -> Region:
    cutout = Cutout(op.unsqueeze(image, ints([0])), op.unsqueeze(mask, ints([0])))
    for step in steps:
        cutout = REGIONS[step.name](cutout, **step.settings)
    return cutout.region


def check_chain(steps: Sequence[Step], size: int) -> None:
    """Each square must fit in what the steps before it leave."""
    if any(step.name == "patches" for step in steps[:-1]):
        raise ValueError('"patches" must be the last region; move it to the end')
    for step in steps:
        side = step.settings.get("side", size)
        room = size // 2 if step.name == "patches" else size
        if side > room:
            raise ValueError(
                f"the region {step} does not fit in {size} px; lower side to {room}, or raise size"
            )
        size = side
