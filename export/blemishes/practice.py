"""Views of each sound fruit to learn from, half of them with damage drawn on."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from edge.vision.crop import Crop, CropRule
from edge.vision.finder import Find
from export.blemishes.damage import damaged
from export.blemishes.skin import skin_picture
from export.blemishes.spots import BACKGROUND, DAMAGED, SOUND
from export.training.marks import coarsened, end_on, glinting, relit, shaded
from export.training.views import STATION_LIGHT, Views

END_ON = 0.3  # the share of views that are given a stalk or calyx, in case the photos show none
MILD = 0.5  # the share of views with no shadow, glint or blur added


@dataclass(frozen=True)
class Practice:
    crop: Crop
    skin: np.ndarray  # 0 or 1
    damage: np.ndarray | None = None  # from 0 to 1

    def kinds(self, shape: tuple[int, ...]) -> np.ndarray:
        """Of each cell in a map of this shape."""

        def mostly(plane: np.ndarray) -> np.ndarray:
            return cv2.resize(plane.astype(np.float32), shape[::-1], interpolation=cv2.INTER_AREA) > 0.5

        kinds = np.where(mostly(self.skin), SOUND, BACKGROUND)
        return kinds if self.damage is None else np.where(mostly(self.damage), DAMAGED, kinds)


def practice_views(rgb: np.ndarray, find: Find, rule: CropRule, pairs: int, seed: int) -> Iterator[Practice]:
    """The first is the photo as it is. Light and camera vary for sound and damaged alike."""
    rng, views = np.random.default_rng(seed), Views(rgb, find, rule, seed)
    # With the same seed, a picture of the skin takes the same poses.
    skins = (
        None if rule.masked and find.mask is not None else Views(skin_picture(rgb, find), find, rule, seed)
    )
    for number in range(pairs):
        crop = views.posed() if number else views.plain
        if number and find.mask is not None and rng.random() < END_ON:
            crop = end_on(crop, rng)
        skin = crop.mask
        if skins:
            skin = ((skins.posed() if number else skins.plain).rgb[..., 0] > 200).view(np.uint8)
        yield Practice(_as_seen(_among_marks(crop, skin, rng), rng) if number else crop, skin)
        if skin.any():
            marked, damage = damaged(crop.rgb, skin, rng)
            yield Practice(_as_seen(Crop(marked, crop.mask), rng), skin, damage)


def _among_marks(crop: Crop, skin: np.ndarray, rng: np.random.Generator) -> Crop:
    """Shadows and stains on the ground, and damage on a neighbour, are none of this fruit's."""
    around = crop.mask & (1 - cv2.dilate(skin, np.ones((len(skin) // 8,) * 2, np.uint8)))
    return Crop(damaged(crop.rgb, around, rng)[0], crop.mask) if around.any() and rng.random() < 0.5 else crop


def _as_seen(crop: Crop, rng: np.random.Generator) -> Crop:
    if rng.random() < MILD:
        return relit(crop, rng, *STATION_LIGHT)
    for change, chance in (shaded, 0.5), (glinting, 0.3):
        crop = change(crop, rng) if rng.random() < chance else crop
    crop = relit(crop, rng, stops=0.7, tint=0.05)
    return coarsened(crop, rng) if rng.random() < 0.5 else crop
