"""Telling a frame that the camera has sent before from a belt that has stopped."""

import cv2
import numpy as np

# Mean changes of level. Video compression alters a repeated frame a little, and then less each time.
LITTLE, NONE = 0.6, 0.1
BESIDE_MOVING = 0.25  # of the change between fresh frames
SETTLING_FRAMES = 5
FROZEN_S, FROZEN_FRAMES = 0.1, 3

FROZEN = "The picture has frozen; check the camera and its cable"


class Repeats:
    def __init__(self, small: np.ndarray, seconds: float) -> None:
        self._last, self._fresh_at = small, seconds
        self._moving_change, self._count, self._noiseless = 0.0, 0, False
        self.fault: str | None = None

    def is_repeat(self, small: np.ndarray, seconds: float, at_speed: bool) -> bool:
        """A belt takes a few frames to stop, so one that was just seen `at_speed` should not be still.

        If it is, and the frames go on differing by a sensor's noise, it has stopped dead after all.
        """
        change, self._last = cv2.norm(small, self._last, cv2.NORM_L1) / small.size, small
        self._noiseless |= change < NONE
        still = change < min(LITTLE, BESIDE_MOVING * self._moving_change)
        if at_speed and still and (self._noiseless or self._count < SETTLING_FRAMES):
            self._count += 1
        else:
            self._moving_change = change if self._count and still else max(change, 0.7 * self._moving_change)
            self._fresh_at, self._count, self._noiseless = seconds, 0, False
        frozen = self._noiseless and self._count >= FROZEN_FRAMES and seconds - self._fresh_at > FROZEN_S
        self.fault = FROZEN if frozen else None
        return self._count > 0
