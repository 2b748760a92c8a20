"""What a drawn belt is made of."""

from typing import Literal

import cv2
import numpy as np

Surface = Literal["plain", "stained", "links", "holes", "rollers", "cups"]
CARRIERS = ("rollers", "cups")  # these hold each fruit in a place of its own

LINK_MM, HOLE_MM = 13, 22
STAINS_A_METRE = 16
_STAIN_COLOURS = (96, 64, 32), (235, 235, 225), (130, 45, 35)


def finished(surface: Surface, weave: np.ndarray, mm_per_px: float, pitch_mm: float, seed: int) -> np.ndarray:
    """A loop of belt that runs right, from its bare `weave`. Fruit have places from column 0 on."""
    if surface == "plain":
        return weave
    if surface == "stained":
        return _stained(weave, mm_per_px, np.random.default_rng(seed))
    down, along = np.indices(weave.shape[:2], float) * mm_per_px
    down -= down.mean()
    loop_mm = weave.shape[1] * mm_per_px

    def phase(every_mm: float) -> np.ndarray:
        """From -0.5 to 0.5, a whole number of times around the loop."""
        return (along / loop_mm * round(loop_mm / every_mm) + 0.5) % 1 - 0.5

    if surface == "links":
        light = np.where(np.abs(phase(LINK_MM) - 0.2 * (down // LINK_MM % 2)) < 0.1, 0.5, 1)
    elif surface == "holes":
        light = np.where((np.abs(phase(HOLE_MM)) < 0.3) & (down % (2 * HOLE_MM) < 0.6 * HOLE_MM), 0.1, 1)
    elif surface == "rollers":
        light = 0.1 + 1.1 * np.sqrt((1 - (2.5 * (0.5 - np.abs(phase(pitch_mm)))) ** 2).clip(0))
    else:
        from_centre = np.hypot(phase(pitch_mm), down / pitch_mm)
        light = np.select([from_centre < 0.39, from_centre < 0.47], [0.3 + 1.4 * from_centre, 1.3], 0.25)
    return (weave * light[..., None]).clip(0, 255).astype(np.uint8)


def _stained(weave: np.ndarray, mm_per_px: float, rng: np.random.Generator) -> np.ndarray:
    belt = weave.astype(np.float32)
    for colour in _STAIN_COLOURS:
        stains = np.zeros(belt.shape[:2], np.float32)
        for _ in range(round(STAINS_A_METRE * belt.shape[1] * mm_per_px / 1000 / len(_STAIN_COLOURS))):
            centre, size = rng.uniform(0, belt.shape[1::-1]), rng.uniform(14, 44, 2) / mm_per_px
            cv2.ellipse(stains, (centre.tolist(), size.tolist(), rng.uniform(0, 180)), 0.5, cv2.FILLED)
        belt += cv2.GaussianBlur(stains, (0, 0), 4)[..., None] * (colour - belt)
    return belt.astype(np.uint8)
