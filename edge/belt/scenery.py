"""What stands still in the picture of a belt whose fruit a taught finder finds."""

import cv2
import numpy as np

from edge.belt.background import NO_LIGHT, is_dark, learning_share
from edge.belt.layout import Layout


class Scenery:
    """The mean of the frames: rails, dirt and the fall of the light, with all that moves smeared away."""

    def __init__(self, layout: Layout, small: np.ndarray) -> None:
        self._layout = layout
        self.fault: str | None = None
        along = layout.running_right(small)
        self.rgb = layout.as_filmed(cv2.blur(along, (along.shape[1] | 1, 1)))
        self._mean = self.rgb.astype(np.float32)

    def compare(self, small: np.ndarray, seconds: float) -> None:
        gain = (cv2.mean(small)[1] + 1) / (cv2.mean(self.rgb)[1] + 1)
        self.fault = NO_LIGHT if is_dark(small, gain) else None

    def learn(self, small: np.ndarray, elapsed_s: float, moved_mm: float) -> None:
        cv2.accumulateWeighted(
            small, self._mean, learning_share(elapsed_s, moved_mm / self._layout.length_mm)
        )
        self.rgb = cv2.convertScaleAbs(self._mean)
