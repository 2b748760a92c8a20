"""Finding the one fruit in each training photo."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from edge.parallel import in_parallel
from edge.vision.crop import Crop, CropRule, cut
from edge.vision.finder import Find
from edge.vision.photos import read_photo
from edge.vision.plain import PlainFinder
from edge.vision.quality import WORST_ACCEPTED, Quality, measure
from export.recipe import Recipe

T = TypeVar("T")

SURVEYED = 40
LEAST_PLAIN = 0.8


def choose_crop_rule(recipe: Recipe, photos: Sequence[Path]) -> CropRule:
    """Mask the fruit if nearly all of a spread of the photos have a plain background."""

    def is_plain(photo: Path) -> bool:
        return bool(PlainFinder().find(read_photo(photo).rgb))

    masked = recipe.background == "auto" and np.mean(_survey(is_plain, photos)) >= LEAST_PLAIN
    side = (masked and recipe.masked_size) or recipe.size
    return CropRule(side, side, bool(masked), recipe.fit)


def main_fruit(rgb: np.ndarray, rule: CropRule) -> Find:
    """The largest fruit or, as in grading, the whole photo where no mask can be cut."""
    finds = PlainFinder().find(rgb) if rule.masked else None
    return finds[0] if finds else Find.whole(rgb)


def crop_of(photo: Path, rule: CropRule) -> Crop:
    rgb = read_photo(photo).rgb
    return cut(rgb, main_fruit(rgb, rule), rule)


def worst_picture(photos: Sequence[Path], rule: CropRule) -> Quality:
    """The usual limits, eased for fruit whose ordinary photos are dark, white or soft."""

    def quality(photo: Path) -> Quality:
        rgb = read_photo(photo).rgb
        return measure(rgb, main_fruit(rgb, rule))

    low, high = (Quality(*each) for each in np.percentile(_survey(quality, photos), [5, 95], axis=0).tolist())
    return Quality(
        brightness=min(WORST_ACCEPTED.brightness, 0.6 * low.brightness),
        glare=max(WORST_ACCEPTED.glare, high.glare + 0.2),
        sharpness=min(WORST_ACCEPTED.sharpness, 0.85 * low.sharpness),
    )


def _survey(question: Callable[[Path], T], photos: Sequence[Path]) -> list[T]:
    return list(in_parallel(question, photos[:: max(1, len(photos) // SURVEYED)]))
