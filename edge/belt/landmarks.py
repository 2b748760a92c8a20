"""Roughly how far the fruit moved between two frames. Links and rollers repeat, and fruit do not."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.belt.layout import Layout
from edge.belt.tracker import Sighting

FOLLOWED = 3
FARTHEST = 0.4  # of the picture, in one frame
MOST_CHANGE = 0.5  # of a fruit's own contrast; what has changed more is no longer that fruit


class Landmarks:
    """All pictures are thumbnails that run right."""

    def __init__(self, layout: Layout, small: np.ndarray) -> None:
        self._layout, self._small = layout, small
        self._boxes = np.zeros((0, 4), int)

    def note(self, sightings: Sequence[Sighting]) -> None:
        """The fruit in the latest frame."""
        layout = self._layout
        middles = np.reshape(
            [(each.past_mm + layout.length_mm / 2, each.across_mm) for each in sightings], (-1, 2)
        )
        radii = np.reshape([(each.length_mm, each.diameter_mm) for each in sightings], (-1, 2)) / 2
        corners = np.hstack([middles - radii, middles + radii]) / layout.mm_per_thumbnail_px
        self._boxes = corners.round().astype(int).clip(0)

    def follow(self, small: np.ndarray, expected_px: float) -> int | None:
        """Pixels moved since the frame before, if any fruit can say."""
        before, self._small, length = self._small, small, small.shape[1]
        staying = self._boxes[self._boxes[:, 2] + 1.2 * expected_px + 2 < length]
        moves = []
        for left, top, right, bottom in staying[staying[:, 0].argsort()[:FOLLOWED]].tolist():
            fruit, first = before[top:bottom, left:right], max(0, left - length // 8)
            if min(fruit.shape[:2]) >= 3:
                way = small[top:bottom, first : right + round(FARTHEST * length)]
                change, _, (x, _), _ = cv2.minMaxLoc(cv2.matchTemplate(way, fruit, cv2.TM_SQDIFF))
                contrast = (cv2.meanStdDev(fruit)[1] ** 2).mean() * fruit.size
                moves += [first + x - left] if change < MOST_CHANGE * contrast else []
        moved = min(moves, key=lambda move: sum(abs(move - other) for other in moves), default=None)
        step = round(expected_px) if moved is None else moved
        self._boxes = (staying + np.array([step, 0, step, 0])).clip(0)
        return moved

    def foreground(self) -> np.ndarray:
        mask = np.zeros(self._small.shape[:2], np.uint8)
        for left, top, right, bottom in self._boxes.tolist():
            mask[top:bottom, left:right] = 1
        return mask
