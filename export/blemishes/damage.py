"""Damage drawn on sound fruit, so that there is something to tell sound skin from."""

from collections.abc import Callable

import cv2
import numpy as np

Rng = np.random.Generator
Coat = Callable[[np.ndarray, float, Rng], np.ndarray]  # from a picture and its fruit's width to damaged skin

LEAST_CHANGE = 8  # grey levels; fainter damage could not be told from the skin's own mottling
MOST_MARKS = 4
SHARES = 0.01, 0.4  # of the skin, for one patch


def damaged(rgb: np.ndarray, skin: np.ndarray, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    """The picture with a few marks on its `skin`, and where they are, from 0 to 1."""
    width = 2 * np.sqrt(np.count_nonzero(skin) / np.pi)
    pixels, damage = rgb.astype(np.float32), np.zeros(skin.shape, np.float32)
    for _ in range(rng.integers(1, MOST_MARKS + 1)):
        outline, coat = _KINDS[rng.integers(len(_KINDS))]
        cover = outline(skin, width, rng) * skin
        change = (coat(pixels, width, rng).clip(0, 255) - pixels) * cover[..., None]
        if (change**2).sum() / 3 > LEAST_CHANGE**2 * (cover**2).sum():
            pixels, damage = pixels + change, np.maximum(damage, cover)
    return pixels.astype(np.uint8), damage


def _noise(shape: tuple[int, ...], grain_px: float, rng: Rng, stretch: float = 1) -> np.ndarray:
    """Smooth, with a deviation of about 1."""
    cells = [max(2, round(side / max(grain_px, 1))) for side in (shape[0], shape[1] / stretch)]
    return cv2.resize(rng.standard_normal(cells, np.float32), shape[1::-1], interpolation=cv2.INTER_CUBIC)


def _somewhere(skin: np.ndarray, rng: Rng) -> np.ndarray:
    """As x and y."""
    return np.array(np.unravel_index(rng.choice(np.flatnonzero(skin)), skin.shape)[::-1])


def _patch(skin: np.ndarray, width: float, rng: Rng, shares: tuple[float, float] = SHARES) -> np.ndarray:
    radius = width / 2 * np.sqrt(np.exp(rng.uniform(*np.log(shares))))
    (x, y), turn, squash = _somewhere(skin, rng), rng.uniform(0, np.pi), np.exp(rng.normal(0, 0.2))
    down, across = np.ogrid[-y : skin.shape[0] - y, -x : skin.shape[1] - x]
    cos, sin = np.cos(turn), np.sin(turn)
    reach = np.hypot((across * cos + down * sin) * squash, (down * cos - across * sin) / squash) / radius
    reach += _noise(skin.shape, radius * rng.uniform(0.3, 1), rng) * 0.25 * rng.random() ** 2
    return (0.5 + (1 - reach) / (0.03 + rng.random() ** 1.5)).clip(0, 1).astype(np.float32)


def _wide_patch(skin: np.ndarray, width: float, rng: Rng) -> np.ndarray:
    return _patch(skin, width, rng, (0.06, 0.7))


def _specks(skin: np.ndarray, width: float, rng: Rng) -> np.ndarray:
    specks = (_noise(skin.shape, width * rng.uniform(0.03, 0.09), rng) - rng.uniform(0, 0.8)) * 3
    return _wide_patch(skin, width, rng) * specks.clip(0, 1)


def _crack(skin: np.ndarray, width: float, rng: Rng) -> np.ndarray:
    headings = rng.uniform(0, 2 * np.pi) + np.cumsum(rng.normal(0, 0.35, 6))
    steps = np.column_stack([np.cos(headings), np.sin(headings)]) * width * rng.uniform(0.05, 0.12)
    points = _somewhere(skin, rng) + np.cumsum(steps, axis=0) - steps.sum(axis=0) / 2
    line = np.zeros(skin.shape, np.float32)
    cv2.polylines(line, [points.astype(np.int32)], False, 1, max(2, round(width * rng.uniform(0.02, 0.06))))
    return cv2.GaussianBlur(line, (0, 0), rng.uniform(0.5, 1.2))


def _painted(pixels: np.ndarray, colour: np.ndarray, width: float, rng: Rng) -> np.ndarray:
    mottle = 1 + _noise(pixels.shape, width * rng.uniform(0.02, 0.1), rng) * 0.25 * rng.random() ** 2
    return pixels + min(1, rng.uniform(0.5, 1.5)) * (mottle[..., None] * colour.astype(np.float32) - pixels)


def _rot(pixels: np.ndarray, width: float, rng: Rng) -> np.ndarray:
    green = rng.uniform(0.5, 1)
    brown = np.exp(rng.uniform(*np.log([20, 150]))) * np.array([1, green, green * rng.uniform(0.35, 1)])
    return _painted(pixels, brown, width, rng)


def _mould(pixels: np.ndarray, width: float, rng: Rng) -> np.ndarray:
    return _painted(pixels, rng.uniform(110, 230) * rng.uniform([0.8, 0.8, 0.6], 1), width, rng)


def _stain(pixels: np.ndarray, width: float, rng: Rng) -> np.ndarray:
    """Of any colour, since what is odd for this fruit cannot be known."""
    if rng.random() < 0.5:
        return _painted(pixels, rng.uniform(0, 255, 3), width, rng)
    return pixels + rng.uniform(0.4, 1) * (pixels[..., rng.permutation(3)] - pixels)


def _wrinkles(pixels: np.ndarray, width: float, rng: Rng) -> np.ndarray:
    """Folds and pits, lit from one side."""
    relief = _noise(pixels.shape, width * rng.uniform(0.03, 0.1), rng, stretch=rng.uniform(1, 4))
    turn = cv2.getRotationMatrix2D((len(relief) / 2,) * 2, rng.uniform(0, 360), 1)
    relief = cv2.warpAffine(relief, turn, relief.shape[::-1], borderMode=cv2.BORDER_REFLECT)
    slope = cv2.Sobel(np.abs(relief), cv2.CV_32F, *rng.permutation(2).tolist())
    slope = (slope / slope.std())[..., None]
    return pixels * (1 + slope * rng.uniform(0.06, 0.25)) + (slope - 1).clip(0) * rng.uniform(0, 50)


_KINDS: list[tuple[Callable[[np.ndarray, float, Rng], np.ndarray], Coat]] = [
    *[(_patch, _rot)] * 4,
    *[(_wide_patch, _wrinkles)] * 2,
    (_patch, _mould),
    (_patch, _stain),
    (_specks, _rot),
    (_specks, _mould),
    (_crack, _rot),
]
