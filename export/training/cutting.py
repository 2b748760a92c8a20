"""Finding the one fruit in each training photo."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edge.parallel import in_parallel
from edge.vision.crop import Crop, CropRule, cut
from edge.vision.finder import Find
from edge.vision.photos import read_photo
from edge.vision.plain import PlainFinder
from export.recipe import Recipe

SURVEYED = 40
LEAST_PLAIN = 0.8


def choose_crop_rule(recipe: Recipe, photos: Sequence[Path]) -> CropRule:
    """Mask the fruit if nearly all of a spread of the photos have a plain background."""

    def is_plain(photo: Path) -> bool:
        return bool(PlainFinder().find(read_photo(photo).rgb))

    spread = photos[:: max(1, len(photos) // SURVEYED)]
    masked = recipe.background == "auto" and np.mean(list(in_parallel(is_plain, spread))) >= LEAST_PLAIN
    return CropRule(recipe.size, recipe.size, bool(masked), recipe.fit)


def main_fruit(rgb: np.ndarray, rule: CropRule) -> Find:
    """The largest fruit or, as in grading, the whole photo where no mask can be cut."""
    finds = PlainFinder().find(rgb) if rule.masked else None
    return finds[0] if finds else Find.whole(rgb)


def crop_of(photo: Path, rule: CropRule) -> Crop:
    rgb = read_photo(photo).rgb
    return cut(rgb, main_fruit(rgb, rule), rule)
