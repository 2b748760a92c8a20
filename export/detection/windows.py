"""Training views: squares cut around fruit, or whole photos, as another camera and lamp might show them."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.model.boxes import PADDING_GREY
from export.detection.recipe import COARSEST_STRIDE
from export.detection.scenes import Scene
from export.detection.swapping import with_fruit_swapped

MOST_ZOOM = 1.3
MOST_SKEW = 1.03
TILT_DEGREES = 20
AROUND_FRUIT = 0.8  # the other windows fall anywhere, to teach the background
LEAST_VISIBLE = 0.25
EXPOSURE_STOPS = (-1.3, 0, 0.5)  # least, likeliest and most
LAMP_TINT = 0.1  # of each channel's gain, on ground and fruit alike. Hue is not turned, since it is ripeness.
_LUMA = np.array([0.299, 0.587, 0.114])


def batch_of(scenes: Sequence[Scene], side: int | None, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Pictures, boxes and class shares of a window on each scene, or with no `side`, of the whole scenes.

    Shares of 0 fill out the shorter rows.
    """
    scenes = with_fruit_swapped(scenes, rng)
    views = [window_on(scene, side, rng) for scene in scenes] if side else whole_views(scenes, rng)
    most = max(1, *(len(each.xyxy) for each in views))
    xyxy, shares = (
        np.zeros((len(views), most, count), np.float32) for count in (4, views[0].shares.shape[1])
    )
    for row, each in enumerate(views):
        xyxy[row, : len(each.xyxy)], shares[row, : len(each.xyxy)] = each.xyxy, each.shares
    return np.stack([each.rgb for each in views]), xyxy, shares


def window_on(scene: Scene, side: int, rng: np.random.Generator) -> Scene:
    scale = MOST_ZOOM ** rng.uniform(-1, 1) * MOST_SKEW ** rng.uniform(-1, 1, 2)
    angle = np.radians(90 * rng.integers(4) + rng.triangular(-TILT_DEGREES, 0, TILT_DEGREES))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = turn * scale * (rng.choice([-1, 1]), 1)

    size = np.array(scene.rgb.shape[1::-1])
    focus = rng.uniform(0, size)
    if len(scene.xyxy) and rng.random() < AROUND_FRUIT:
        focus = rng.choice(scene.middles) + rng.uniform(-0.3, 0.3, 2) * side
    margin = np.minimum(0.42 * side / scale, size / 2)  # keeps most of the window on the photo
    return _view(scene, linear, focus.clip(margin, size - margin), np.array([side, side]), rng)


def whole_views(scenes: Sequence[Scene], rng: np.random.Generator) -> list[Scene]:
    """Mirrored but not tilted, on one size of canvas: much as the finished network will see photos."""
    sizes = np.array([scene.rgb.shape[1::-1] for scene in scenes])
    canvas = -(-np.sort(sizes)[:, ::-1].max(axis=0) // COARSEST_STRIDE) * COARSEST_STRIDE
    views = []
    for scene, size in zip(scenes, sizes, strict=True):
        linear = np.diag(rng.choice([-1.0, 1.0], 2))[:: 1 if size[0] >= size[1] else -1]  # portraits lie down
        focus = size / 2 + rng.uniform(-0.07, 0.07, 2) * size.max()
        views.append(_view(scene, linear * MOST_ZOOM ** rng.uniform(-1, 1), focus, canvas, rng))
    return views


def _view(
    scene: Scene, linear: np.ndarray, focus: np.ndarray, size_wh: np.ndarray, rng: np.random.Generator
) -> Scene:
    """The scene through `linear`, with `focus` in the middle."""
    shift = size_wh / 2 - linear @ focus
    matrix = np.column_stack([linear, shift + linear.sum(axis=1) / 2 - 0.5])  # OpenCV counts pixel centres
    rgb = cv2.warpAffine(_relit(scene.rgb, rng), matrix, size_wh.tolist(), borderValue=(PADDING_GREY,) * 3)

    # Fruit is round: turning the ellipse inside a box keeps it tight, and turning its corners would not.
    middles, radii = scene.middles @ linear.T + shift, np.sqrt(scene.radii**2 @ (linear**2).T)
    xyxy = np.hstack([middles - radii, middles + radii]).clip(0, np.tile(size_wh, 2))
    visible = (xyxy[:, 2:] - xyxy[:, :2]).prod(axis=1) >= LEAST_VISIBLE * 4 * radii.prod(axis=1)
    return Scene(_refocused(rgb, rng), xyxy[visible], scene.shares[visible])


def _relit(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    saturation, contrast = np.exp(rng.uniform(-0.2, 0.2, 2))
    gains = 2 ** rng.triangular(*EXPOSURE_STOPS) * np.exp(rng.triangular(-LAMP_TINT, 0, LAMP_TINT, (3, 1)))
    mixing = (saturation * np.eye(3) + (1 - saturation) * _LUMA) * contrast
    return cv2.transform(rgb, gains * np.column_stack([mixing, np.full(3, 120 * (1 - contrast))]))


def _refocused(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    blur = rng.uniform(-1, 1)  # below 0, it sharpens
    return cv2.addWeighted(rgb, 1 - blur, cv2.GaussianBlur(rgb, (5, 5), 1.2), blur, 0)
