"""How far the belt has travelled, measured from the picture."""

from collections import deque

import cv2
import numpy as np

from edge.hardware.messages import Reading

SPEED_WINDOW_S = 0.12
LEAST_MATCH = 0.25
KEY_FRAME_SHARE = 0.2  # of the picture's length; matching against an older frame keeps errors from adding up


class Odometer:
    """Takes thumbnails in which the belt runs right. Where nothing shows motion, it keeps its speed."""

    def __init__(self, mm_per_px: float, speed_mm_s: float, seconds: float) -> None:
        self._mm_per_px = mm_per_px
        self.reading = Reading(seconds, 0.0, speed_mm_s)
        self._recent: deque[tuple[float, float]] = deque()
        self._key: tuple[np.ndarray, float] | None = None

    def update(self, rgb: np.ndarray, background: np.ndarray, seconds: float) -> Reading:
        spectrum, length = _moving_edges(rgb, background), rgb.shape[1]
        mm, mm_s, shift = self.reading.mm_at(seconds), self.reading.mm_s, None
        if self._key:
            key_spectrum, key_mm = self._key
            slack = 3 + 0.4 * (mm - self.reading.mm) / self._mm_per_px
            shift = _best_shift(key_spectrum, spectrum, (mm - key_mm) / self._mm_per_px, slack)
            if shift is None:  # the guess may be far out
                shift = _best_shift(key_spectrum, spectrum, length / 4, length / 4)
            if shift is not None:
                mm = key_mm + shift * self._mm_per_px
        if shift is None or shift > KEY_FRAME_SHARE * length:
            self._key = spectrum, mm

        self._recent.append((seconds, mm))
        while len(self._recent) > 2 and self._recent[0][0] < seconds - SPEED_WINDOW_S:
            self._recent.popleft()
        if seconds > self._recent[0][0]:
            mm_s = max(0.0, (mm - self._recent[0][1]) / (seconds - self._recent[0][0]))
        self.reading = Reading(seconds, mm, mm_s)
        return self.reading


def _moving_edges(rgb: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Row spectra of what moves. Taking the background away removes rails and dirt, which stand still."""
    grey, still = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32) for image in (rgb, background))
    edges = cv2.Sobel(grey - still, -1, 1, 0).clip(-24, 24)
    edges /= np.linalg.norm(edges) + 1
    return np.fft.rfft(edges, 2 * edges.shape[1])


def _best_shift(before: np.ndarray, after: np.ndarray, expected: float, slack: float) -> float | None:
    match = np.fft.irfft((after * before.conj()).sum(axis=0))
    shifts = np.arange(round(expected - slack), round(expected + slack) + 1)
    best = int(shifts[match.take(shifts, mode="wrap").argmax()])
    left, peak, right = match.take([best - 1, best, best + 1], mode="wrap")
    if peak < LEAST_MATCH or peak <= max(left, right):
        return None
    return best + float(left - right) / float(2 * (left - 2 * peak + right))
