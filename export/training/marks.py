"""What a rolling fruit shows and photos of its side do not: its ends, glints, and uneven light."""

import cv2
import numpy as np

from edge.vision.crop import Crop

_GRID = 64  # marks are soft, so they are drawn small


def shaded(crop: Crop, rng: np.random.Generator) -> Crop:
    """Lit unevenly."""
    light = np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.2, (3, 3))).astype(np.float32)
    return _lit(crop, cv2.resize(light, (_GRID, _GRID), interpolation=cv2.INTER_CUBIC))


def end_on(crop: Crop, rng: np.random.Generator) -> Crop:
    """With a hollow such as a stalk or calyx sits in, and glints around it."""
    centre = _GRID * (0.5 + rng.uniform(-0.3, 0.3, 2))
    down, across = np.indices((_GRID, _GRID), np.float32) - centre.astype(np.float32)[:, None, None]
    distance = np.hypot(down, across) / np.float32(_GRID * rng.uniform(0.1, 0.22))
    angle = np.arctan2(down, across)
    folds = np.interp(angle, np.linspace(-np.pi, np.pi, 14), rng.normal(0, 0.2, 14), period=2 * np.pi)
    slope = np.cos(angle - rng.uniform(0, 2 * np.pi)) * rng.uniform(0.2, 0.7)
    light = 1 + np.exp(-(distance**2)) * (slope + folds - rng.uniform(0.2, 0.6))
    light *= 1 - rng.uniform(0.6, 0.95) * np.exp(-((distance / rng.uniform(0.2, 0.4)) ** 4))
    if rng.random() < 0.5:
        tip = centre + rng.normal(0, _GRID * 0.14, 2)
        cv2.line(
            light, centre[::-1].astype(int).tolist(), tip[::-1].astype(int).tolist(), rng.uniform(0.2, 0.5), 2
        )
    ring = np.exp(-(((distance - rng.uniform(1, 1.6)) / rng.uniform(0.1, 0.3)) ** 2))
    glints = ring * (folds * 4 + slope).clip(0, 1) * rng.uniform(0, 160)
    return _lit(crop, light, glints)


def _lit(crop: Crop, light: np.ndarray, glints: np.ndarray | None = None) -> Crop:
    def spread(plane: np.ndarray) -> np.ndarray:
        return cv2.cvtColor(cv2.resize(plane.astype(np.float32), crop.mask.shape[::-1]), cv2.COLOR_GRAY2RGB)

    rgb = cv2.multiply(crop.rgb, spread(light), dtype=cv2.CV_8U)
    return Crop(rgb if glints is None else cv2.add(rgb, spread(glints), dtype=cv2.CV_8U), crop.mask)
