"""Fruit moved between training photos.

Fruit in one pile tend to share a class, so a network would otherwise grade the pile and the ground.
"""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from export.finders.scenes import Scene

SWAPPED = 0.5
BLENDED = 0.5  # of the swaps; these let the old fruit show through, and are part of each class
MOST_STRETCH = 1.3
MOST_SKEW = 1.15  # between width and height, since shape tells varieties apart
_SOFT_OVAL = (7 * (1.05 - np.hypot(*np.mgrid[-1:1:32j, -1:1:32j]))).clip(0, 1).astype(np.float32)


def with_fruit_swapped(scenes: Sequence[Scene], rng: np.random.Generator) -> list[Scene]:
    """Some fruit give way to others of their size and shape, rare classes oftenest."""
    places = [(number, index) for number, scene in enumerate(scenes) for index in _movable(scene)]
    if not places:
        return list(scenes)
    donors = [_pixels(scenes[number], index) for number, index in places]
    shares = np.array([scenes[number].shares[index] for number, index in places])
    sizes, rarity = np.log([each.shape[:2] for each in donors]), 1 / (shares @ shares.sum(axis=0))

    swapped = [replace(scene, rgb=scene.rgb.copy(), shares=scene.shares.copy()) for scene in scenes]
    for row in np.flatnonzero(rng.random(len(places)) < SWAPPED):
        tall, wide = (sizes - sizes[row]).T
        odds = rarity * (np.maximum(abs(tall), abs(wide)) < np.log(MOST_STRETCH))
        odds *= abs(tall - wide) < np.log(MOST_SKEW)
        donor = rng.choice(len(places), p=odds / odds.sum())
        opacity = rng.random() if rng.random() < BLENDED else 1.0
        scene, index = swapped[places[row][0]], places[row][1]
        place = _pixels(scene, index)
        oval, fruit = (cv2.resize(each, place.shape[1::-1]) for each in (opacity * _SOFT_OVAL, donors[donor]))
        place[:] = cv2.blendLinear(fruit, place, oval, 1 - oval)
        scene.shares[index] += opacity * (shares[donor] - shares[row])
    return swapped


def _movable(scene: Scene) -> np.ndarray:
    """A box with another fruit's middle in it would hide that fruit here, or carry it off unlabelled."""
    middles, xyxy = scene.middles, scene.xyxy
    holds = ((middles > xyxy[:, None, :2]) & (middles < xyxy[:, None, 2:])).all(axis=2)
    return np.flatnonzero((holds.sum(axis=1) == 1) & (2 * scene.radii >= 3).all(axis=1))


def _pixels(scene: Scene, index: int) -> np.ndarray:
    left, top, right, bottom = np.rint(scene.xyxy[index]).astype(int)
    return scene.rgb[top:bottom, left:right]
