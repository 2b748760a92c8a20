"""What a station sees and a photo of a fruit's side does not: other light, a coarser camera, its ends."""

import cv2
import numpy as np

from edge.vision.crop import Crop, resize, thumbnail

GAMMA = 2.2
_GRID = 64  # marks are soft, so they are drawn small


def relit(crop: Crop, rng: np.random.Generator, stops: float, tint: float) -> Crop:
    warmth = rng.uniform(-tint, tint) * np.array([1, 0, -1]) + rng.uniform(-tint, tint, 3) / 4
    gains = 2 ** (rng.uniform(-stops, stops) / GAMMA) * np.exp(warmth)
    return Crop(cv2.transform(crop.rgb, np.diag(gains)), crop.mask)


def coarsened(crop: Crop, rng: np.random.Generator) -> Crop:
    """Small, compressed and roughly masked."""
    size = crop.mask.shape[::-1]
    on_belt = np.where(crop.mask[..., None], crop.rgb, rng.integers(0, 200, 3, np.uint8))
    small = thumbnail(on_belt, round(rng.uniform(0.3, 0.7) * size[0]))
    packed = cv2.imencode(".jpg", small[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, int(rng.uniform(50, 90))])[1]
    rgb = cv2.cvtColor(cv2.imdecode(packed, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB)
    return Crop(resize(rgb, *size), resize(thumbnail(crop.mask, 48), *size))


def shaded(crop: Crop, rng: np.random.Generator) -> Crop:
    """Lit unevenly."""
    light = np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.2, (3, 3))).astype(np.float32)
    return _lit(crop, cv2.resize(light, (_GRID, _GRID), interpolation=cv2.INTER_CUBIC))


def glinting(crop: Crop, rng: np.random.Generator) -> Crop:
    """With the reflections of a lamp or two."""
    glints = np.zeros((_GRID, _GRID), np.float32)
    for _ in range(rng.integers(1, 3)):
        centre, axes = rng.uniform(0.25, 0.75, 2) * _GRID, rng.uniform(0.03, 0.12, 2) * _GRID
        cv2.ellipse(glints, (centre.tolist(), axes.tolist(), rng.uniform(0, 180)), rng.uniform(80, 300), -1)
    return _lit(crop, np.ones_like(glints), cv2.GaussianBlur(glints, (0, 0), rng.uniform(0.5, 2)))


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
