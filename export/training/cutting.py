"""Finding the one fruit in each training photo."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from edge.model.finders import untaught_finder
from edge.parallel import in_parallel
from edge.vision.crop import Crop, CropRule, cut
from edge.vision.finder import Find
from edge.vision.parting import is_lobed, parted
from edge.vision.photos import Photo, read_photo
from edge.vision.plain import cut_out
from edge.vision.quality import WORST_ACCEPTED, Quality, measure
from export.datasets.dataset import Sample
from export.recipe import Recipe

T = TypeVar("T")

SURVEYED, SHAPES_SURVEYED = 40, 160
LEAST_PLAIN = 0.8
LEAST_PLAIN_IF_FOUND = 0.5  # a finder outlines the others, such as corrections from a line
MOST_LOBED = 0.02  # any more, and a waist is the fruit's own shape and not a second fruit


def choose_crop_rule(recipe: Recipe, samples: Sequence[Sample]) -> CropRule:
    """Mask the fruit if the photos are plain. Fruit photographed in its place is better seen there."""

    def largest(photo: Photo, sample: Sample) -> Find | None:
        return None if sample.boxed else next(iter(cut_out(photo.rgb) or []), None)

    found, plump = samples[0].find is not None, None
    plain = (
        np.mean([find is not None for find in _survey(largest, samples)])
        if recipe.background == "auto"
        else 0
    )
    masked = bool(plain >= (LEAST_PLAIN_IF_FOUND if found else LEAST_PLAIN))
    if masked and not found:
        finds = filter(None, _survey(largest, samples, SHAPES_SURVEYED))
        plump = bool(np.mean([*map(_has_a_waist, finds)]) <= MOST_LOBED)
    side = recipe.side(masked)
    return CropRule(side, side, masked, recipe.fit, plump, rough=masked and found)


def _has_a_waist(find: Find) -> bool:
    return find.mask is not None and (is_lobed(find.mask) or bool(parted(find.mask)))


def main_fruit(photo: Photo, rule: CropRule, known: Find | None = None) -> Find:
    """The `known` fruit or the largest, or as in grading, the whole photo where no mask can be cut."""
    if known is None:
        return untaught_finder(rule).subject(photo.rgb) or Find.whole(photo.rgb)
    find = known.scaled(1 / photo.scale[0], 1 / photo.scale[1])
    return find if min(find.box.width, find.box.height) > 0 else Find.whole(photo.rgb)


def crop_of(file: Path, rule: CropRule, known: Find | None = None) -> Crop:
    photo = read_photo(file)
    return cut(photo.rgb, main_fruit(photo, rule, known), rule)


def worst_picture(samples: Sequence[Sample], rule: CropRule) -> Quality:
    """The usual limits, eased for fruit whose ordinary photos are dark, white or soft."""

    def quality(photo: Photo, sample: Sample) -> Quality:
        return measure(photo.rgb, main_fruit(photo, rule, sample.find))

    low, high = (
        Quality(*each) for each in np.percentile(_survey(quality, samples), [5, 95], axis=0).tolist()
    )
    return Quality(
        brightness=min(WORST_ACCEPTED.brightness, 0.6 * low.brightness),
        glare=max(WORST_ACCEPTED.glare, high.glare + 0.2),
        sharpness=min(WORST_ACCEPTED.sharpness, 0.85 * low.sharpness),
    )


def _survey(
    question: Callable[[Photo, Sample], T], samples: Sequence[Sample], count: int = SURVEYED
) -> list[T]:
    spread = samples[:: max(1, len(samples) // count)]
    return list(in_parallel(lambda sample: question(read_photo(sample.photo or ""), sample), spread))
