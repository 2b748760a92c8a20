"""Training views: squares cut from the photos around their fruit, turned, scaled and relit.

Hue is never shifted, since hue is ripeness.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from edge.model.boxes import PADDING_GREY
from export.detection.recipe import COARSEST_STRIDE

SCALES = (0.75, 1.3)
TILT_DEGREES = 20
AROUND_FRUIT = 0.8  # the other windows fall anywhere, to teach the background
LEAST_VISIBLE = 0.25
SWAPPED = 0.5
MOST_STRETCH = 1.3  # of a fruit that takes another's place
_LUMA = np.array([0.299, 0.587, 0.114])
_OVAL = (
    (7 * (1.05 - np.hypot(*np.mgrid[-1:1:32j, -1:1:32j]))).clip(0, 1).astype(np.float32)
)  # soft at its rim


@dataclass(frozen=True)
class Scene:
    """A picture at the scale that the network sees."""

    rgb: np.ndarray
    xyxy: np.ndarray
    labels: np.ndarray


def batch_of(scenes: Sequence[Scene], side: int | None, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Pictures, boxes and labels of a window on each scene, or with no `side`, of the whole scenes.

    Label -1 fills out the shorter rows.
    """
    if side:
        windows = [window_on(scene, side, rng) for scene in with_fruit_swapped(scenes, rng)]
    else:
        windows = whole_views(scenes, rng)
    most = max(1, *(len(each.labels) for each in windows))
    xyxy, labels = np.zeros((len(windows), most, 4), np.float32), np.full((len(windows), most), -1, np.int64)
    for row, each in enumerate(windows):
        xyxy[row, : len(each.labels)], labels[row, : len(each.labels)] = each.xyxy, each.labels
    return np.stack([each.rgb for each in windows]), xyxy, labels


def with_fruit_swapped(scenes: Sequence[Scene], rng: np.random.Generator) -> list[Scene]:
    """Some fruit give way to others of their size, rare classes oftenest.

    Fruit in one pile tend to share a class, so a network would otherwise grade the pile and the ground.
    """
    corners = [np.rint(scene.xyxy).astype(int) for scene in scenes]
    cut = [s.rgb[y:y2, x:x2] for s, boxes in zip(scenes, corners, strict=True) for x, y, x2, y2 in boxes]
    sizes = np.log(np.array([each.shape[:2] for each in cut]).reshape(-1, 2).clip(1))
    labels = np.concatenate([scene.labels for scene in scenes])
    rarity = np.array([each.size > 0 for each in cut]) / np.bincount(labels)[labels]
    swapped = []
    for scene, boxes in zip(scenes, corners, strict=True):
        rgb, new_labels = scene.rgb.copy(), scene.labels.copy()
        for index in np.flatnonzero(rng.random(len(boxes)) < SWAPPED):
            left, top, right, bottom = boxes[index]
            if not (place := rgb[top:bottom, left:right]).size:
                continue
            odds = rarity * (np.abs(sizes - np.log(place.shape[:2])).max(axis=1) < np.log(MOST_STRETCH))
            donor = rng.choice(len(cut), p=odds / odds.sum())
            oval, fruit = (cv2.resize(each, place.shape[1::-1]) for each in (_OVAL, cut[donor]))
            place[:], new_labels[index] = cv2.blendLinear(fruit, place, oval, 1 - oval), labels[donor]
        swapped.append(Scene(rgb, scene.xyxy, new_labels))
    return swapped


def window_on(scene: Scene, side: int, rng: np.random.Generator) -> Scene:
    scale = np.exp(rng.uniform(*np.log(SCALES)) + rng.uniform(-0.08, 0.08, 2))
    angle = np.radians(90 * rng.integers(4) + rng.triangular(-TILT_DEGREES, 0, TILT_DEGREES))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = turn * scale * (rng.choice([-1, 1]), 1)

    middles, radii = (scene.xyxy[:, :2] + scene.xyxy[:, 2:]) / 2, (scene.xyxy[:, 2:] - scene.xyxy[:, :2]) / 2
    size = np.array(scene.rgb.shape[1::-1])
    focus = rng.uniform(0, size)
    if len(middles) and rng.random() < AROUND_FRUIT:
        focus = rng.choice(middles) + rng.uniform(-0.3, 0.3, 2) * side
    margin = np.minimum(0.42 * side / scale, size / 2)  # keeps most of the window on the photo
    shift = side / 2 - linear @ focus.clip(margin, size - margin)
    rgb = _warped(scene.rgb, linear, shift, np.array([side, side]), rng)

    # Fruit is round: turning the ellipse inside a box keeps it tight, and turning its corners would not.
    middles, radii = middles @ linear.T + shift, np.sqrt(radii**2 @ (linear**2).T)
    xyxy = np.hstack([middles - radii, middles + radii]).clip(0, side)
    visible = (xyxy[:, 2:] - xyxy[:, :2]).prod(axis=1) >= LEAST_VISIBLE * 4 * radii.prod(axis=1)
    return Scene(rgb, xyxy[visible], scene.labels[visible])


def whole_views(scenes: Sequence[Scene], rng: np.random.Generator) -> list[Scene]:
    """Only mirrored and relit, on one size of canvas: much as the finished network will see photos."""
    sizes = np.array([scene.rgb.shape[1::-1] for scene in scenes])
    canvas = -(-np.sort(sizes)[:, ::-1].max(axis=0) // COARSEST_STRIDE) * COARSEST_STRIDE
    views = []
    for scene, size in zip(scenes, sizes, strict=True):
        linear = np.diag(rng.choice([-1.0, 1.0], 2))[:: 1 if size[0] >= size[1] else -1]  # portraits lie down
        shift = np.rint(canvas / 2 - linear @ size / 2 + rng.uniform(-8, 8, 2))
        corners = np.sort(scene.xyxy.reshape(-1, 2, 2) @ linear.T + shift, axis=1).clip(0, canvas)
        views.append(
            Scene(_warped(scene.rgb, linear, shift, canvas, rng), corners.reshape(-1, 4), scene.labels)
        )
    return views


def _warped(
    rgb: np.ndarray, linear: np.ndarray, shift: np.ndarray, size_wh: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    matrix = np.column_stack([linear, shift + linear.sum(axis=1) / 2 - 0.5])  # OpenCV counts pixel centres
    return cv2.warpAffine(_relit(rgb, rng), matrix, size_wh.tolist(), borderValue=(PADDING_GREY,) * 3)


def _relit(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    saturation, contrast, exposure = np.exp(rng.uniform(-1, 1, 3) * (0.15, 0.2, 0.25))
    mixing = (saturation * np.eye(3) + (1 - saturation) * _LUMA) * contrast
    return cv2.transform(rgb, exposure * np.column_stack([mixing, np.full(3, 120 * (1 - contrast))]))
