"""Drawn fruit, which stand in where there are no photos."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

SKINS = {"unripe": (104, 160, 58), "turning": (226, 158, 48), "ripe": (192, 44, 36)}


@dataclass(frozen=True)
class DrawnFruit:
    """A shaded, blotched ball whose skin turns as it rolls."""

    skin: np.ndarray  # a flat map of its surface

    @classmethod
    def random(cls, colour: tuple[int, int, int], rng: np.random.Generator) -> "DrawnFruit":
        blotches = cv2.resize(rng.normal(0, 1, (4, 8)), (128, 64), interpolation=cv2.INTER_CUBIC)
        freckles = rng.normal(0, 3, (64, 128, 1))
        return cls((rng.normal(colour, 7) + blotches[..., None] * (9, -9, 2) + freckles).astype(np.float32))

    def paint(self, rgb: np.ndarray, x: float, y: float, diameter: float, turned: float = 0.0) -> None:
        """Paint it onto a picture, centred on (x, y), having rolled by `turned` radians."""
        radius = diameter / 2
        left, right = np.clip([x - radius - 1, x + radius + 2], 0, rgb.shape[1]).astype(int)
        top, bottom = np.clip([y - radius - 1, y + radius + 2], 0, rgb.shape[0]).astype(int)
        if left == right or top == bottom:
            return
        u, v = np.meshgrid(
            (np.arange(left, right) + 0.5 - x) / radius, (np.arange(top, bottom) + 0.5 - y) / radius
        )
        depth = np.sqrt((1 - u * u - v * v).clip(0))
        longitude = (np.arctan2(u, depth) - turned) / (2 * np.pi) % 1
        skin = self.skin[(v.clip(-1, 1) * 31.5 + 32).astype(int), (longitude * 127).astype(int)]
        facing = (0.9 * depth - 0.3 * u - 0.32 * v).clip(0)[..., None]
        colour = skin * (0.55 + 0.5 * facing) + 90 * facing**60
        cover = ((1 - np.hypot(u, v)) * radius + 0.5).clip(0, 1)[..., None]
        spot = rgb[top:bottom, left:right]
        spot[:] = (spot + cover * (colour - spot)).clip(0, 255)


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
