"""Training views: squares cut from the photos around their fruit, turned, scaled and relit.

Hue is never shifted, since hue is ripeness.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from edge.model.boxes import PADDING_GREY

SCALES = (0.75, 1.3)
TILT_DEGREES = 20
AROUND_FRUIT = 0.8  # the other windows fall anywhere, to teach the background
LEAST_VISIBLE = 0.25
_LUMA = np.array([0.299, 0.587, 0.114])


@dataclass(frozen=True)
class Scene:
    """A picture at the scale that the network sees."""

    rgb: np.ndarray
    xyxy: np.ndarray
    labels: np.ndarray


def batch_of(scenes: Sequence[Scene], side: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Pictures, boxes and labels of a window on each scene. Label -1 fills out the shorter rows."""
    windows = [window_on(scene, side, rng) for scene in scenes]
    most = max(1, *(len(each.labels) for each in windows))
    xyxy, labels = np.zeros((len(windows), most, 4), np.float32), np.full((len(windows), most), -1, np.int64)
    for row, each in enumerate(windows):
        xyxy[row, : len(each.labels)], labels[row, : len(each.labels)] = each.xyxy, each.labels
    return np.stack([each.rgb for each in windows]), xyxy, labels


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
    rgb = cv2.warpAffine(
        _relit(scene.rgb, rng),
        np.column_stack([linear, shift + linear.sum(axis=1) / 2 - 0.5]),  # OpenCV counts from pixel centres
        (side, side),
        borderValue=(PADDING_GREY,) * 3,
    )

    # Fruit is round: turning the ellipse inside a box keeps it tight, and turning its corners would not.
    middles, radii = middles @ linear.T + shift, np.sqrt(radii**2 @ (linear**2).T)
    xyxy = np.hstack([middles - radii, middles + radii]).clip(0, side)
    visible = (xyxy[:, 2:] - xyxy[:, :2]).prod(axis=1) >= LEAST_VISIBLE * 4 * radii.prod(axis=1)
    return Scene(rgb, xyxy[visible], scene.labels[visible])


def _relit(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    saturation, contrast, exposure = np.exp(rng.uniform(-1, 1, 3) * (0.15, 0.2, 0.25))
    mixing = (saturation * np.eye(3) + (1 - saturation) * _LUMA) * contrast
    return cv2.transform(rgb, exposure * np.column_stack([mixing, np.full(3, 120 * (1 - contrast))]))
