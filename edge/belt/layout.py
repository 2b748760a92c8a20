"""Where the belt lies in the camera's picture. Only this module knows which way it runs."""

import math

import numpy as np

from edge.belt.settings import BeltSettings
from edge.errors import RipelineError
from edge.fruit import Box
from edge.vision.crop import resize

THUMBNAIL_PX = 160, 400  # along the belt, at least and at most
SMALLEST_FRUIT_PX = 5  # in the thumbnail
DEBRIS_MM = 10
NARROWEST_PX = 16


class Layout:
    """A "strip" is the part of a frame that lies between the belt's edges."""

    def __init__(self, belt: BeltSettings, frame_shape: tuple[int, ...]) -> None:
        self.frame_shape, self.mm_per_px, self._lanes = frame_shape, belt.mm_per_px, belt.lanes
        self._vertical = belt.direction in ("up", "down")
        self._forward = 1 if belt.direction in ("right", "down") else -1

        length, breadth = frame_shape[:2] if self._vertical else frame_shape[1::-1]
        self._near, self._far = belt.edges_px or (0, breadth)
        if self._far > breadth or min(length, self._far - self._near) < NARROWEST_PX:
            raise RipelineError(
                f"the picture is {breadth} px across the belt, and [belt] edges_px asks for {self._near} to "
                f"{self._far}; keep them inside it, and at least {NARROWEST_PX} px apart"
            )
        across_px = self._far - self._near
        self.strip_shape = (length, across_px) if self._vertical else (across_px, length)
        self.length_mm, self.width_mm = length * belt.mm_per_px, across_px * belt.mm_per_px

        self.smallest_mm = belt.smallest_mm or min(DEBRIS_MM, self.length_mm / 24)
        wanted = np.clip(SMALLEST_FRUIT_PX * self.length_mm / self.smallest_mm, *THUMBNAIL_PX)
        along = min(length, round(wanted))
        across = max(NARROWEST_PX, round(across_px * along / length))
        self._thumbnail_wh = (across, along) if self._vertical else (along, across)
        self.mm_per_thumbnail_px = self.length_mm / along

    def strip(self, rgb: np.ndarray) -> np.ndarray:
        return rgb[:, self._near : self._far] if self._vertical else rgb[self._near : self._far]

    def thumbnail(self, strip: np.ndarray) -> np.ndarray:
        return resize(strip, *self._thumbnail_wh)

    def running_right(self, image: np.ndarray) -> np.ndarray:
        """With the belt's first edge at the top."""
        return np.ascontiguousarray((image.swapaxes(0, 1) if self._vertical else image)[:, :: self._forward])

    def as_filmed(self, image: np.ndarray) -> np.ndarray:
        """Undoes `running_right`."""
        image = image[:, :: self._forward]
        return np.ascontiguousarray(image.swapaxes(0, 1) if self._vertical else image)

    def in_frame(self, box: Box) -> Box:
        """From the strip's pixels to the frame's."""
        x, y = (self._near, 0) if self._vertical else (0, self._near)
        return Box(box.left + x, box.top + y, box.right + x, box.bottom + y)

    def ends_mm(self, box: Box) -> tuple[float, float]:
        """How far past the picture's middle the back and the front of a box in the strip are."""
        first, second = self.place_mm(box.left, box.top)[0], self.place_mm(box.right, box.bottom)[0]
        return min(first, second), max(first, second)

    def place_mm(self, x: float, y: float) -> tuple[float, float]:
        """How far a point of the strip is past the picture's middle, and from the belt's first edge."""
        along, across = (y, x) if self._vertical else (x, y)
        return self._forward * (along * self.mm_per_px - self.length_mm / 2), across * self.mm_per_px

    def lane(self, across_mm: float) -> int:
        return min(self._lanes, max(1, math.ceil(across_mm / self.width_mm * self._lanes)))
