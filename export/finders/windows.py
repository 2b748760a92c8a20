"""Training views: squares cut around fruit, or whole photos, as another camera and lamp might show them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np

from edge.vision.boxes import PADDING_GREY
from edge.vision.outlines import RAYS, reaches_of
from export.finders.recipe import COARSEST_STRIDE
from export.finders.scenes import Scene

MOST_SKEW = 1.03
TILT_DEGREES = 20
AROUND_FRUIT = 0.8  # the other windows fall anywhere, to teach the background
LEAST_VISIBLE = 0.25
EXPOSURE_STOPS = (-1.3, 0, 0.5)  # least, likeliest and most
LAMP_TINT = 0.1  # of each channel's gain, on ground and fruit alike. Hue is not turned, since it is ripeness.
_LUMA = np.array([0.299, 0.587, 0.114])


class Batch(NamedTuple):
    """A row for each picture. Zeros fill out the shorter rows."""

    images: Any
    xyxy: Any
    shares: Any
    reaches: Any  # NaN for a fruit with no outline
    unlabelled: Any


def batch_of(scenes: Sequence[Scene], side: int | None, zoom: float, rng: np.random.Generator) -> Batch:
    """Of a window on each scene, or with no `side`, of the whole scenes."""
    views = (
        [window_on(scene, side, zoom, rng) for scene in scenes] if side else whole_views(scenes, zoom, rng)
    )
    return Batch(
        np.stack([each.rgb for each in views]),
        _filled_out([each.xyxy for each in views]),
        _filled_out([each.shares for each in views]),
        _filled_out([np.reshape([*map(_reaches, each.outlines)], (-1, RAYS)) for each in views]),
        _filled_out([each.unlabelled for each in views]),
    )


def _reaches(outline: np.ndarray) -> np.ndarray:
    return np.full(RAYS, np.nan) if np.isnan(outline).any() else reaches_of(outline)


def _filled_out(rows: Sequence[np.ndarray]) -> np.ndarray:
    table = np.zeros((len(rows), max(1, *map(len, rows)), rows[0].shape[1]), np.float32)
    for place, row in zip(table, rows, strict=True):
        place[: len(row)] = row
    return table


def window_on(scene: Scene, side: int, zoom: float, rng: np.random.Generator) -> Scene:
    scale = zoom ** rng.uniform(-1, 1) * MOST_SKEW ** rng.uniform(-1, 1, 2)
    angle = np.radians(90 * rng.integers(4) + rng.triangular(-TILT_DEGREES, 0, TILT_DEGREES))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = turn * scale * (rng.choice([-1, 1]), 1)

    size = np.array(scene.rgb.shape[1::-1])
    focus = rng.uniform(0, size)
    if len(scene.xyxy) and rng.random() < AROUND_FRUIT:
        focus = rng.choice(scene.middles) + rng.uniform(-0.3, 0.3, 2) * side
    margin = np.minimum(0.42 * side / scale, size / 2)  # keeps most of the window on the photo
    return _view(scene, linear, focus.clip(margin, size - margin), np.array([side, side]), rng)


def whole_views(scenes: Sequence[Scene], zoom: float, rng: np.random.Generator) -> list[Scene]:
    """Mirrored but not tilted, on one size of canvas: much as the finished network will see photos."""
    sizes = np.array([scene.rgb.shape[1::-1] for scene in scenes])
    canvas = -(-np.sort(sizes)[:, ::-1].max(axis=0) // COARSEST_STRIDE) * COARSEST_STRIDE
    views = []
    for scene, size in zip(scenes, sizes, strict=True):
        linear = np.diag(rng.choice([-1.0, 1.0], 2))[:: 1 if size[0] >= size[1] else -1]  # portraits lie down
        focus = size / 2 + rng.uniform(-0.07, 0.07, 2) * size.max()
        views.append(_view(scene, linear * zoom ** rng.uniform(-1, 1), focus, canvas, rng))
    return views


def _view(
    scene: Scene, linear: np.ndarray, focus: np.ndarray, size_wh: np.ndarray, rng: np.random.Generator
) -> Scene:
    """The scene through `linear`, with `focus` in the middle."""
    shift = size_wh / 2 - linear @ focus
    matrix = np.column_stack([linear, shift + linear.sum(axis=1) / 2 - 0.5])  # OpenCV counts pixel centres
    rgb = cv2.warpAffine(_relit(scene.rgb, rng), matrix, size_wh.tolist(), borderValue=(PADDING_GREY,) * 3)

    outlines, whole = scene.outlines @ linear.T + shift, _turned(scene.xyxy, linear, shift)
    whole = np.where(
        np.isnan(outlines[:, :1, 0]), whole, np.hstack([outlines.min(axis=1), outlines.max(axis=1)])
    )
    xyxy = whole.clip(0, np.tile(size_wh, 2))
    showing = (xyxy[:, 2:] - xyxy[:, :2]).prod(axis=1) / (whole[:, 2:] - whole[:, :2]).prod(axis=1)
    outlines[showing < 0.9] = np.nan  # its box is no longer the outline's
    visible, unlabelled = showing >= LEAST_VISIBLE, _turned(scene.unlabelled, linear, shift)
    return Scene(_refocused(rgb, rng), xyxy[visible], scene.shares[visible], outlines[visible], unlabelled)


def _turned(xyxy: np.ndarray, linear: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """Fruit is round: turning the ellipse inside a box keeps it tight, and turning its corners would not."""
    middles = (xyxy[:, :2] + xyxy[:, 2:]) / 2 @ linear.T + shift
    radii = np.sqrt(((xyxy[:, 2:] - xyxy[:, :2]) / 2) ** 2 @ (linear**2).T)
    return np.hstack([middles - radii, middles + radii])


def _relit(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    saturation, contrast = np.exp(rng.uniform(-0.2, 0.2, 2))
    gains = 2 ** rng.triangular(*EXPOSURE_STOPS) * np.exp(rng.triangular(-LAMP_TINT, 0, LAMP_TINT, (3, 1)))
    mixing = (saturation * np.eye(3) + (1 - saturation) * _LUMA) * contrast
    return cv2.transform(rgb, gains * np.column_stack([mixing, np.full(3, 120 * (1 - contrast))]))


def _refocused(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    blur = rng.uniform(-1, 1)  # below 0, it sharpens
    return cv2.addWeighted(rgb, 1 - blur, cv2.GaussianBlur(rgb, (5, 5), 1.2), blur, 0)
