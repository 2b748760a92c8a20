"""Roughly how far the fruit moved between two frames. Links and rollers repeat, and fruit do not."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.belt.layout import Layout
from edge.belt.tracker import Sighting
from edge.fruit import Box

FOLLOWED = 4
FARTHEST = 0.4  # of the picture, in one frame
MOST_CHANGE = 0.5  # of a fruit's own contrast; what has changed more is no longer that fruit
TURNING = 0.25  # the part of that which its turning may account for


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
        shifts = np.arange(-(length // 8), round(FARTHEST * length) + 1)
        followed = [Box(*box) for box in staying[staying[:, 0].argsort()[:FOLLOWED]].tolist()]
        changes = [
            _changes(before, small, box, shifts) for box in followed if min(box.of(before).shape[:2]) >= 3
        ]
        moved = None
        if changes and (change := np.mean(changes, axis=0)).min() < MOST_CHANGE:
            # A fruit turns as it goes, and may then look more like its neighbour than like itself.
            lowest_around = np.minimum(np.roll(change, 1), np.roll(change, -1))
            dips = change <= np.minimum(lowest_around, change.min() + TURNING)
            moved = int(shifts[dips][np.abs(shifts[dips] - expected_px).argmin()])
        step = round(expected_px) if moved is None else moved
        self._boxes = (staying + np.array([step, 0, step, 0])).clip(0)
        return moved

    def foreground(self) -> np.ndarray:
        mask = np.zeros(self._small.shape[:2], np.uint8)
        for left, top, right, bottom in self._boxes.tolist():
            mask[top:bottom, left:right] = 1
        return mask


def _changes(before: np.ndarray, now: np.ndarray, box: Box, shifts: np.ndarray) -> np.ndarray:
    """How unlike the fruit in `box` each place along its way now is, from 0 to 1."""
    fruit = box.of(before)
    contrast = (cv2.meanStdDev(fruit)[1] ** 2).mean() * fruit.size + 1
    along = cv2.matchTemplate(now[box.top : box.bottom], fruit, cv2.TM_SQDIFF)[0] / contrast
    return np.interp(box.left + shifts, np.arange(len(along)), along, left=1, right=1).clip(max=1)
