"""What a fruit looks like: to the recipe that will grade it, in colour, and to a person."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from edge.fruit import Box
from edge.vision.crop import CropRule, cut, thumbnail
from edge.vision.encoding import as_jpeg
from edge.vision.finder import Find
from edge.vision.outlines import OVAL
from export.piles.contents import FruitView, Looks
from export.recipe import Recipe
from export.training.extractor import Extractor

PORTRAIT_PX, PORTRAIT_MARGIN = 240, 0.08
SHOWN_QUALITY = 85
COLOUR_PX = 48
RIM = 0.2  # of a whole photo, on each side


class Measurer:
    def __init__(self, recipe: Recipe, plain: bool, weights: Path | None) -> None:
        side = recipe.side(masked=plain)
        self._rule = CropRule(side, side, masked=True, fit=recipe.fit)
        self._extractor = Extractor(recipe, self._rule, weights)
        self.blocks = self._extractor.blocks
        self.name = hashlib.sha256(self._extractor.graph).hexdigest()[:16]

    def measure(self, views: Iterable[FruitView], rgb: np.ndarray) -> None:
        for view in views:
            if view.origin != "doubt":
                find = view.find_in(rgb)
                features, view.colour = self._measured(rgb, find)
                window = find.box.around(PORTRAIT_MARGIN, rgb.shape)
                view.looks = Looks(features, as_jpeg(thumbnail(window.of(rgb), PORTRAIT_PX), SHOWN_QUALITY))

    def _measured(self, rgb: np.ndarray, find: Find) -> tuple[np.ndarray, np.ndarray]:
        """The middle of a whole photo counts twice, or fruit would be grouped by what they lie on."""
        skin, finds = find, [find]
        if find.mask is None:
            left, top = int(RIM * find.box.width), int(RIM * find.box.height)
            finds.append(Find(Box(left, top, find.box.right - left, find.box.bottom - top)))
            skin = Find(finds[-1].box, OVAL)
        features = np.vstack([self._extractor.run(cut(rgb, each, self._rule)) for each in finds])
        return features.mean(axis=0), _colour(rgb, skin)


def _colour(rgb: np.ndarray, skin: Find) -> np.ndarray:
    small, inside = (cv2.resize(each, (COLOUR_PX, COLOUR_PX)) for each in (skin.box.of(rgb), skin.mask))
    lab = cv2.cvtColor(small.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    return np.array(cv2.mean(lab, inside)[:3], np.float32)
