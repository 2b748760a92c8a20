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
RECOLOURED = 0.15  # a fruit of a colour that was never taught must still be found, to be called unknown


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
            scene = replace(scene, rgb=scene.rgb.copy())
            for _ in range(rng.integers(MOST_PASTED + 1)):
                scene = self._with_another(scene, rng)
            pasted.append(scene)
        return pasted

    def _with_another(self, scene: Scene, rng: np.random.Generator) -> Scene:
        cutout, picture_wh = (
            self.cutouts[int(rng.integers(len(self.cutouts)))],
            np.array(scene.rgb.shape[1::-1]),
        )
        side = max(LEAST_PX, rng.choice(self.sides_px) * np.exp(rng.triangular(*np.log(SIZES))))
        size = np.array(cutout.rgba.shape[1::-1])
        size = np.ceil(size * side / np.sqrt(size.prod())).astype(int)
        middle = rng.uniform(0, picture_wh)
        if len(scene.xyxy) and rng.random() < AGAINST_ANOTHER:
            other, bearing = rng.integers(len(scene.xyxy)), rng.uniform(0, 2 * np.pi)
            apart = (scene.radii[other] + size / 2) * rng.uniform(0.7, 1.05)
            middle = scene.middles[other] + apart * (np.cos(bearing), np.sin(bearing))
        corner = (middle - size / 2).round().astype(int)
        xyxy = np.hstack([corner, corner + size])
        shared = (
            (np.minimum(xyxy[2:], scene.xyxy[:, 2:]) - np.maximum(corner, scene.xyxy[:, :2]))
            .clip(0)
            .prod(axis=1)
        )
        hidden = shared / np.minimum(4 * scene.radii.prod(axis=1), 2 * size.prod())
        if (corner < 0).any() or (xyxy[2:] > picture_wh).any() or hidden.max(initial=0) > MOST_HIDDEN:
            return scene

        rgba, place = resize(cutout.rgba, *size), Box(*xyxy).of(scene.rgb)
        channels = rng.permutation(3) if rng.random() < RECOLOURED else np.arange(3)
        place[:] = place + rgba[..., 3:] / 255 * (
            (rgba[..., channels] * rng.uniform(0.7, 1.1)).clip(0, 255) - place
        )
        return replace(
            scene,
            xyxy=np.vstack([scene.xyxy, xyxy]),
            shares=np.vstack([scene.shares, np.ones((1, 1), np.float32)]),
            outlines=np.vstack([scene.outlines, [corner + cutout.outline * size]]),
        )
