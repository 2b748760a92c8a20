"""Roughly how far the fruit moved between two frames. Links and rollers repeat, and fruit do not."""

from collections.abc import Sequence
from itertools import islice

import cv2
import numpy as np

from edge.belt.layout import Layout
from edge.belt.tracker import Sighting
from edge.fruit import Box

FOLLOWED, ROWS = 3, 4  # fruit, and rows of each
FARTHEST = 0.4  # of the picture, in one frame
MOST_CHANGE = 0.5  # of a fruit's own contrast; what has changed more is no longer that fruit
TURNING = 0.25  # the part of that which its turning may account for


class Landmarks:
    """All pictures are thumbnails that run right."""

    def __init__(self, layout: Layout, small: np.ndarray) -> None:
        self._layout, self._expected_px = layout, 0.0
        self._small = self._before = small
        self._boxes = self._were = np.zeros((0, 4), int)

    def note(self, sightings: Sequence[Sighting]) -> None:
        """The fruit in the latest frame."""
        layout = self._layout
        middles = np.reshape(
            [(each.past_mm + layout.length_mm / 2, each.across_mm) for each in sightings], (-1, 2)
        )
        radii = np.reshape([(each.length_mm, each.diameter_mm) for each in sightings], (-1, 2)) / 2
        corners = np.hstack([middles - radii, middles + radii]) / layout.mm_per_thumbnail_px
        self._boxes = corners.round().astype(int).clip(0)

    def advance(self, small: np.ndarray, expected_px: float) -> None:
        """To a new frame, in which the fruit are taken to be where they are expected."""
        self._before, self._small, self._expected_px = self._small, small, expected_px
        self._were = self._boxes[self._boxes[:, 2] + 1.2 * expected_px + 2 < small.shape[1]]
        self._move(round(expected_px))

    def moved_px(self) -> int | None:
        """How far they really came since the frame before, if any fruit can say."""
        length, before = self._small.shape[1], self._before
        shifts = np.arange(-(length // 8), round(FARTHEST * length) + 1)
        boxes = (Box(*box) for box in self._were[self._were[:, 0].argsort()].tolist())
        followed = islice((box for box in boxes if min(box.of(before).shape[:2]) >= 3), FOLLOWED)
        total, moved = np.zeros(len(shifts)), None
        for count, box in enumerate(followed, 1):
            total += _changes(before, self._small, box, shifts)
            moved = _likeliest(total / count, shifts, self._expected_px)
            if moved is not None and abs(moved - self._expected_px) <= 1:
                break  # no surprise, so no second opinion
        if moved is not None:
            self._move(moved)
        return moved

    def foreground(self) -> np.ndarray:
        mask = np.zeros(self._small.shape[:2], np.uint8)
        for left, top, right, bottom in self._boxes.tolist():
            mask[top:bottom, left:right] = 1
        return mask

    def _move(self, px: int) -> None:
        self._boxes = np.maximum(self._were + np.array([px, 0, px, 0]), 0)


def _likeliest(change: np.ndarray, shifts: np.ndarray, expected_px: float) -> int | None:
    """A fruit turns as it goes, and may then look more like its neighbour than like itself."""
    if (least := change.min()) >= MOST_CHANGE:
        return None
    lowest_around = np.minimum(np.append(change[1:], 1), np.append(1, change[:-1]))
    dips = shifts[change <= np.minimum(lowest_around, least + TURNING)]
    return int(dips[np.abs(dips - expected_px).argmin()])


def _changes(before: np.ndarray, now: np.ndarray, box: Box, shifts: np.ndarray) -> np.ndarray:
    """How unlike the fruit in `box` each place along its way now is, from 0 to 1."""
    step = max(1, box.height // ROWS)
    rows = slice(box.top + step // 2, box.bottom, step)
    fruit = before[rows, box.left : box.right]
    contrast = (cv2.meanStdDev(fruit)[1] ** 2).sum() * fruit.size / 3 + 1
    # With the columns laid end to end, each place is one slice. `matchTemplate` is slower on so little.
    way, sought = (each.swapaxes(0, 1).astype(np.float32).ravel() for each in (now[rows], fruit))
    column = len(fruit) * 3
    windows = np.lib.stride_tricks.sliding_window_view(way, len(sought))[::column] - sought
    along = np.einsum("ij,ij->i", windows, windows) / contrast
    return np.minimum(np.interp(box.left + shifts, np.arange(len(along)), along, left=1, right=1), 1)
