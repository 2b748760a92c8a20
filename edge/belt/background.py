"""Finding fruit against a belt whose look is learnt as it runs."""

import cv2
import numpy as np

from edge.vision.backdrop import Backdrop, blobs, contrast
from edge.vision.finder import Find

NOISE = 20
LEARNING_RATE = 0.03
LEAST_AREA_PX = 16  # of the thumbnail


class BeltFinder:
    """Works on thumbnails that have been turned so that the belt runs to the right."""

    def __init__(self, first: np.ndarray) -> None:
        self._mean = _without_fruit(first).astype(np.float32)
        self.backdrop = Backdrop(cv2.convertScaleAbs(self._mean), NOISE)

    def find(self, rgb: np.ndarray) -> list[Find]:
        foreground = self.backdrop.foreground(contrast(rgb, self.backdrop.rgb))
        bare = 1 - cv2.dilate(foreground, np.ones((5, 5), np.uint8))
        cv2.accumulateWeighted(rgb, self._mean, LEARNING_RATE, bare)
        self.backdrop = Backdrop(cv2.convertScaleAbs(self._mean), NOISE)
        return blobs(foreground, LEAST_AREA_PX)


def _without_fruit(rgb: np.ndarray) -> np.ndarray:
    """A belt looks much the same along its length, so what stands out in a row is fruit."""
    distance = np.abs(rgb - np.median(rgb, axis=(0, 1))).sum(axis=2)
    plainest = np.argsort(distance, axis=1)[:, : rgb.shape[1] // 4, None]
    rows = np.median(np.take_along_axis(rgb, plainest, axis=1), axis=1, keepdims=True).astype(np.uint8)
    bare = np.repeat(rows, rgb.shape[1], axis=1)
    fruit = cv2.dilate((contrast(rgb, bare) > 2 * NOISE).astype(np.uint8), np.ones((5, 5), np.uint8))
    return cv2.blur(
        np.where(fruit[..., None], bare, rgb), (15, 1)
    )  # its weave moves on, so is not background
