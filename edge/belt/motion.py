"""How far the belt has moved between two pictures, by correlating their edges."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

ROWS = 60
LEAST_MATCH = 0.12
CLEAR_MATCH = 0.16  # enough to believe a shift that was not expected
FRUIT_WEIGHT = 0.7  # the belt's own weave counts for more, since fruit may slip
BLUR_PX = 3  # shifts closer than this cannot be told apart
REPEATING = 0.35  # how well a picture matches itself further along, where a match may be one link out
_RIM = np.ones((5, 5), np.uint8)


class Shift(NamedTuple):
    px: float
    match: float


@dataclass(frozen=True)
class Pattern:
    spectra: np.ndarray  # of each row's edges
    has_fruit: bool  # away from the picture's ends
    length: int

    @classmethod
    def of(cls, grey_change: np.ndarray, foreground: np.ndarray) -> "Pattern":
        """From thumbnails that run right. `grey_change` has the bare belt, rails and dirt taken away."""
        length = grey_change.shape[1]
        size = length, min(ROWS, grey_change.shape[0])
        edges = cv2.Sobel(cv2.resize(grey_change, size), -1, 1, 0, ksize=1).clip(-12, 12)
        near_fruit = cv2.resize(cv2.dilate(foreground, _RIM), size, interpolation=cv2.INTER_NEAREST)
        fruit = edges * near_fruit
        belt = edges - fruit
        flat = 0.25 * edges.size**0.5  # keeps the rounding noise of a featureless belt from being magnified
        edges = belt / (cv2.norm(belt) + flat) + fruit * (FRUIT_WEIGHT / (cv2.norm(fruit) + flat))
        padded = cv2.copyMakeBorder(
            edges, 0, 0, 0, cv2.getOptimalDFTSize(2 * length) - length, cv2.BORDER_CONSTANT
        )
        return cls(
            cv2.dft(padded, flags=cv2.DFT_ROWS), bool(near_fruit[:, length // 8 : -length // 8].any()), length
        )

    @cached_property
    def repeats(self) -> bool:
        match = self._match(self)[: self.length // 3]
        overlap = 1 - np.arange(len(match)) / self.length
        return bool(repetition(match / overlap) > REPEATING * match[0])

    def shift_since(self, earlier: "Pattern", least: float, expected: float) -> Shift | None:
        """Pixels moved: `least` if the belt has just stopped, `expected` if it has kept its speed."""
        match = self._match(earlier)
        farthest = int(0.4 * len(match))
        if abs(least) >= farthest:
            return None
        if self.repeats:
            best = _nearest_peak(match, expected, self.length // 6) if abs(expected) < farthest else None
        else:
            best = _highest_peak(match, least, expected, farthest, self.length)
        if best is None:
            return None
        before, peak, after = match[[best - 1, best, best + 1]].tolist()
        if peak < LEAST_MATCH or peak < max(before, after) or before == peak == after:
            return None
        return Shift(best + (before - after) / (2 * (before - 2 * peak + after)), peak)

    def _match(self, earlier: "Pattern") -> np.ndarray:
        """For each shift; those backwards are counted from the end."""
        product = cv2.mulSpectrums(self.spectra, earlier.spectra, cv2.DFT_ROWS, conjB=True)
        return cv2.idft(product.sum(axis=0, keepdims=True), flags=cv2.DFT_ROWS | cv2.DFT_SCALE)[0]


def repetition(match: np.ndarray) -> np.ndarray:
    """The best match of a thing with itself, along the last axis, once it has first ceased to match."""
    return (match * np.logical_or.accumulate(match < 0, axis=-1)).max(axis=-1)


def _nearest_peak(match: np.ndarray, expected: float, reach: int) -> int | None:
    """Every link matches every other, and the nearer ones overlap more, so the highest peak says nothing."""
    shifts = np.arange(-reach, reach + 1) + round(expected)
    heights = match[shifts]
    peaks = shifts[
        (heights >= np.maximum(match[shifts - 1], match[shifts + 1])) & (heights > 0.4 * heights.max())
    ]
    return int(peaks[np.abs(peaks - expected).argmin()]) if len(peaks) else None


def _highest_peak(match: np.ndarray, least: float, expected: float, farthest: int, length: int) -> int:
    first = round(least) - BLUR_PX
    shifts = np.arange(first, min(round(expected + 0.3 * (expected - least)) + 3 * BLUR_PX, farthest) + 1)
    likely = 1 - 0.3 * np.abs(shifts - expected) / (abs(expected - least) + 3 * BLUR_PX)
    best = int(shifts[(match[shifts] * likely).argmax()])

    # Whatever stands still matches as well backwards as forwards, so the difference is motion alone.
    shifts = np.arange(first if least >= BLUR_PX else -length // 4, farthest)
    motion = match[shifts] - match[-shifts]
    if motion.max() > max(CLEAR_MATCH, 1.5 * (match[best] - match[-best])):
        surprise = int(shifts[motion.argmax()])
        if min(abs(surprise), abs(surprise - best)) >= BLUR_PX:
            best = surprise - 1 + int(match[surprise - 1 : surprise + 2].argmax())
    return best
