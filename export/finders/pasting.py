"""Outlined fruit pasted into scenes.

A short video shows few fruit, of one size, and seldom touching. A line will bring all the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from edge.fruit import Box
from edge.vision.crop import resize
from export.finders.scenes import Scene, outline_points

MOST_PASTED = 4
SIZES = 0.3, 1, 1.4  # least, likeliest and most, as shares of a fruit that is there
LEAST_PX = 9
AGAINST_ANOTHER = 0.5
MOST_HIDDEN = 0.25  # of a box
CROSSED = 0.2
RECOLOURED = 0.08  # a fruit of a colour that was never taught must still be found, to be called unknown


@dataclass(frozen=True)
class Cutout:
    rgba: np.ndarray  # as tight as the fruit
    outline: np.ndarray  # from 0 to 1

    @classmethod
    def of(cls, rgb: np.ndarray, box: Box, inside: np.ndarray) -> "Cutout":
        """`inside` is a mask of the box. Its rim, which is part background, is left out."""
        alpha = cv2.blur(cv2.erode(inside * np.uint8(255), None, borderValue=0), (3, 3))
        outline = outline_points(cv2.findNonZero(inside).reshape(-1, 2) + 0.5) / inside.shape[::-1]
        return cls(np.dstack([box.of(rgb), alpha]), outline)


@dataclass(frozen=True)
class Paster:
    cutouts: Sequence[Cutout]
    sides_px: np.ndarray  # of the fruit in the scenes, as the network sees them

    def __call__(self, scenes: Sequence[Scene], rng: np.random.Generator) -> list[Scene]:
        pasted = []
        for scene in scenes:
            ground, scene = scene, replace(scene, rgb=scene.rgb.copy())
            for _ in range(rng.integers(MOST_PASTED + 1)):
                self._paste_decoy(scene, ground, rng)
            for _ in range(rng.integers(MOST_PASTED + 1)):
                scene = self._with_another(scene, rng)
            for index in np.flatnonzero(rng.random(len(scene.xyxy)) < CROSSED).tolist():
                _cross(scene, index, ground, rng)
            pasted.append(scene)
        return pasted

    def _with_another(self, scene: Scene, rng: np.random.Generator) -> Scene:
        cutout, size = self._choose(rng)
        middle = rng.uniform(0, scene.rgb.shape[1::-1])
        if len(scene.xyxy) and rng.random() < AGAINST_ANOTHER:
            other, bearing = rng.integers(len(scene.xyxy)), rng.uniform(0, 2 * np.pi)
            apart = (scene.radii[other] + size / 2) * rng.uniform(0.7, 1.05)
            middle = scene.middles[other] + apart * (np.cos(bearing), np.sin(bearing))
        if (box := _room_at(middle, size, scene, MOST_HIDDEN)) is None:
            return scene
        rgba = resize(cutout.rgba, *size)
        channels = rng.permutation(3) if rng.random() < RECOLOURED else np.arange(3)
        _lay(rgba[..., channels] * rng.uniform(0.7, 1.1), rgba[..., 3], box.of(scene.rgb))
        return replace(
            scene,
            xyxy=np.vstack([scene.xyxy, box]),
            shares=np.vstack([scene.shares, np.ones((1, 1), np.float32)]),
            outlines=np.vstack([scene.outlines, [box[:2] + cutout.outline * size]]),
        )

    def _paste_decoy(self, scene: Scene, ground: Scene, rng: np.random.Generator) -> None:
        """Background in a fruit's shape, or else any round edge would be learnt as a fruit."""
        cutout, size = self._choose(rng)
        source, place = (_room_at(rng.uniform(0, scene.rgb.shape[1::-1]), size, ground) for _ in range(2))
        if source and place:
            _lay(source.of(ground.rgb), resize(cutout.rgba, *size)[..., 3], place.of(scene.rgb))

    def _choose(self, rng: np.random.Generator) -> tuple[Cutout, np.ndarray]:
        """With a width and height for it."""
        cutout = self.cutouts[int(rng.integers(len(self.cutouts)))]
        side = max(LEAST_PX, rng.choice(self.sides_px) * np.exp(rng.triangular(*np.log(SIZES))))
        size = np.array(cutout.rgba.shape[1::-1])
        return cutout, np.ceil(size * side / np.sqrt(size.prod())).astype(int)


def _cross(scene: Scene, index: int, ground: Scene, rng: np.random.Generator) -> None:
    """Lay a strip of background over a fruit, as a stem lies. The teachers outline few such fruit whole."""
    size = (3 * scene.radii[index]).astype(int) + 1
    source = _room_at(rng.uniform(0, scene.rgb.shape[1::-1]), size, ground)
    place = _room_at(scene.middles[index], size, scene, most_hidden=np.inf)
    if source and place:
        through, bearing = size * rng.uniform(0.35, 0.65, 2), rng.uniform(0, np.pi)
        ends = through + np.outer([-1, 1], size.sum() * np.array([np.cos(bearing), np.sin(bearing)]))
        strip = np.zeros(size[::-1], np.uint8)
        cv2.line(strip, *ends.astype(int).tolist(), 255, max(1, round(size.min() * rng.uniform(0.04, 0.16))))
        _lay(source.of(ground.rgb), cv2.blur(strip, (2, 2)), place.of(scene.rgb))


def _room_at(middle: np.ndarray, size: np.ndarray, scene: Scene, most_hidden: float = 0) -> Box | None:
    """A box in the picture that covers no more than this share of any fruit."""
    first = (middle - size / 2).round().astype(int)
    last, taken = first + size, np.vstack([scene.xyxy, scene.unlabelled])
    shared = (np.minimum(last, taken[:, 2:]) - np.maximum(first, taken[:, :2])).clip(0).prod(axis=1)
    hidden = shared / np.minimum((taken[:, 2:] - taken[:, :2]).prod(axis=1), 2 * size.prod())
    fits = (first >= 0).all() and (last <= scene.rgb.shape[1::-1]).all()
    return Box(*first, *last) if fits and hidden.max(initial=0) <= most_hidden else None


def _lay(rgb: np.ndarray, alpha: np.ndarray, place: np.ndarray) -> None:
    place[:] = place + alpha[..., None] / 255 * (rgb.clip(0, 255) - place.astype(np.float32))
