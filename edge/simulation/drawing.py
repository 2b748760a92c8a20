"""Fruit to put on a simulated belt: drawn where there are no photos, or else cut from them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from edge.vision.photos import read_photo
from edge.vision.plain import cut_out

SKINS = {"unripe": (104, 160, 58), "turning": (226, 158, 48), "ripe": (192, 44, 36)}
ROT = 60, 40, 25


class Paintable(Protocol):
    def paint(self, rgb: np.ndarray, x: float, y: float, diameter: float, turned: float = 0.0) -> None:
        """Paint it onto a picture, centred on (x, y), having rolled by `turned` radians."""


@dataclass(frozen=True)
class DrawnFruit:
    """A shaded, blotched ball whose skin turns as it rolls."""

    skin: np.ndarray  # a flat map of its surface
    stretch: float = 1  # its width in the picture, as a multiple of its diameter

    @classmethod
    def random(
        cls, colour: tuple[int, int, int], rng: np.random.Generator, stretch: float = 1
    ) -> "DrawnFruit":
        blotches = cv2.resize(rng.normal(0, 1, (4, 8)), (128, 64), interpolation=cv2.INTER_CUBIC)
        freckles = rng.normal(0, 3, (64, 128, 1))
        return cls(
            (rng.normal(colour, 7) + blotches[..., None] * (9, -9, 2) + freckles).astype(np.float32), stretch
        )

    def paint(self, rgb: np.ndarray, x: float, y: float, diameter: float, turned: float = 0.0) -> None:
        radius, reach = diameter / 2, self.stretch * diameter / 2
        left, right = np.clip([x - reach - 1, x + reach + 2], 0, rgb.shape[1]).astype(int)
        top, bottom = np.clip([y - radius - 1, y + radius + 2], 0, rgb.shape[0]).astype(int)
        if left == right or top == bottom:
            return
        u, v = np.meshgrid(
            (np.arange(left, right) + 0.5 - x) / reach, (np.arange(top, bottom) + 0.5 - y) / radius
        )
        depth = np.sqrt((1 - u * u - v * v).clip(0))
        longitude = (np.arctan2(u, depth) - turned) / (2 * np.pi) % 1
        skin = self.skin[(v.clip(-1, 1) * 31.5 + 32).astype(int), (longitude * 127).astype(int)]
        facing = (0.9 * depth - 0.3 * u - 0.32 * v).clip(0)[..., None]
        colour = skin * (0.55 + 0.5 * facing) + 90 * facing**60
        cover = ((1 - np.hypot(u, v)) * radius + 0.5).clip(0, 1)[..., None]
        spot = rgb[top:bottom, left:right]
        spot[:] = (spot + cover * (colour - spot)).clip(0, 255)


@dataclass(frozen=True)
class PhotographedFruit:
    """A real fruit, cut from photos that were taken on a plain background as it turned."""

    sides: Sequence[np.ndarray]  # RGBA, each as tight as its fruit
    first: int = 0

    @classmethod
    def read(cls, photos: Iterable[Path]) -> "PhotographedFruit":
        sides = []
        for path in photos:
            rgb = read_photo(path).rgb
            for find in (cut_out(rgb) or [])[:1]:
                assert find.mask is not None
                pixels = find.box.of(rgb)
                alpha = cv2.resize(find.mask * np.uint8(255), pixels.shape[1::-1])
                sides.append(np.dstack([pixels, cv2.erode(alpha, None, borderValue=0)]))
        return cls(sides)

    def random(self, rng: np.random.Generator) -> "PhotographedFruit":
        return PhotographedFruit(self.sides, int(rng.integers(len(self.sides))))

    def paint(self, rgb: np.ndarray, x: float, y: float, diameter: float, turned: float = 0.0) -> None:
        side = self.sides[(self.first + round(2 * turned)) % len(self.sides)]
        scale = diameter / (2 * np.sqrt(side[..., 3].sum() / 255 / np.pi))
        rgba = cv2.resize(side, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        left, top = round(x - rgba.shape[1] / 2), round(y - rgba.shape[0] / 2)
        rgba = rgba[max(-top, 0) :, max(-left, 0) :]
        spot = rgb[max(top, 0) :, max(left, 0) :][: rgba.shape[0], : rgba.shape[1]]
        shown = rgba[: spot.shape[0], : spot.shape[1]].astype(np.float32)
        spot[:] = spot + shown[..., 3:] / 255 * (shown[..., :3] - spot)


@dataclass(frozen=True)
class SpottedFruit:
    """Any fruit, with a spot of rot that shows only while it has rolled to about `facing` radians."""

    fruit: Paintable
    facing: float = 0.0
    within: float = math.inf
    share: float = 0.06  # of its outline

    def paint(self, rgb: np.ndarray, x: float, y: float, diameter: float, turned: float = 0.0) -> None:
        self.fruit.paint(rgb, x, y, diameter, turned)
        if abs(aside := (turned - self.facing) / self.within) < 1:
            paint_spot(rgb, x + 0.28 * aside * diameter, y, diameter / 2 * math.sqrt(self.share))


def paint_spot(rgb: np.ndarray, x: float, y: float, radius: float, colour: Sequence[int] = ROT) -> None:
    """Its edge is soft, and half covered at `radius`."""
    (left, top), (right, bottom) = np.add([x, y], [[-2 * radius], [2 * radius]]).clip(0).astype(int)
    window = rgb[top:bottom, left:right]
    down, across = np.indices(window.shape[:2]) + 0.5
    cover = (3.5 - 3 * np.hypot(across + left - x, down + top - y) / radius).clip(0, 1)
    window[:] = window + cover[..., None] * (np.array(colour) - window)


def draw_photos(folder: Path, per_class: int = 24, seed: int = 0) -> None:
    """A folder per ripeness, each fruit alone on a pale table."""
    rng = np.random.default_rng(seed)
    for name, colour in SKINS.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for index in range(per_class):
            rgb = rng.normal(rng.uniform(225, 245), 1, (160, 160, 3)).clip(0, 255).astype(np.uint8)
            x, y = rng.uniform(70, 90, 2)
            DrawnFruit.random(colour, rng).paint(rgb, x, y, rng.uniform(80, 120))
            cv2.imencode(".jpg", rgb[..., ::-1])[1].tofile(folder / name / f"{index:03}.jpg")
