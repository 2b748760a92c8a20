"""Telling fruit from a known background, whether a table or a belt."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from edge.fruit import Box
from edge.vision.crop import thumbnail
from edge.vision.finder import Find
from edge.vision.parting import parted
from edge.vision.shapes import blobs

OUTLINE_PX = 160  # a fruit's outline is traced at this size at most
DEEPEST_SHADOW = 0.6  # of the background's brightness
_SUM_CHANNELS = np.full((1, 3), 0.5, np.float32)
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def contrast(rgb: np.ndarray, background: np.ndarray) -> np.ndarray:
    """How unlike the background each pixel is, 0 to 255. What a shadow would explain counts little."""
    grey, background_grey = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in (rgb, background))
    light = np.maximum(cv2.divide(grey, background_grey, scale=255), np.uint8(255 * DEEPEST_SHADOW))
    shaded = cv2.multiply(background, cv2.cvtColor(light, cv2.COLOR_GRAY2RGB), scale=1 / 255)
    difference = cv2.addWeighted(cv2.absdiff(rgb, shaded), 0.75, cv2.absdiff(rgb, background), 0.25, 0)
    return cv2.transform(difference, _SUM_CHANNELS)


@dataclass(frozen=True)
class Backdrop:
    rgb: np.ndarray  # the empty scene, as a thumbnail
    noise: float  # the contrast that the empty scene can reach by itself
    unlike: Callable[[np.ndarray, np.ndarray], np.ndarray] = contrast

    def foreground(self, unlike: np.ndarray) -> np.ndarray:
        """Where a thumbnail's `contrast` is more than noise, as 0 or 1."""
        return cv2.morphologyEx(
            cv2.threshold(unlike, self.noise, 1, cv2.THRESH_BINARY)[1], cv2.MORPH_OPEN, _NEIGHBOURS
        )

    def outlines(self, rgb: np.ndarray, rough: Find, parting: bool = False) -> list[Find]:
        """Trace a thumbnail's blob at full size, without its shadow. Only `parting` gives several."""
        small_height, small_width = self.rgb.shape[:2]
        to_full = rgb.shape[1] / small_width, rgb.shape[0] / small_height
        left, top, right, bottom = rough.box
        near = Box(
            max(left - 2, 0), max(top - 2, 0), min(right + 2, small_width), min(bottom + 2, small_height)
        )
        window = near.scaled(*to_full)
        pixels = thumbnail(window.of(rgb), OUTLINE_PX)
        size = pixels.shape[1], pixels.shape[0]
        unlike = self.unlike(pixels, cv2.resize(near.of(self.rgb), size))

        # Staying close to the blob keeps neighbours out.
        margins = top - near.top, near.bottom - bottom, left - near.left, near.right - right
        blob = cv2.copyMakeBorder(rough.mask, *margins, cv2.BORDER_CONSTANT)
        reach = cv2.resize(cv2.dilate(blob, _NEIGHBOURS), size, interpolation=cv2.INTER_NEAREST)
        edge = max(self.noise, min(0.3 * cv2.mean(unlike, reach)[0], 36))
        solid = cv2.threshold(unlike, edge, 1, cv2.THRESH_BINARY)[1] & reach
        solid = cv2.morphologyEx(solid, cv2.MORPH_OPEN, _NEIGHBOURS)
        traced = (parting and parted(solid)) or blobs(solid, 0.2 * np.count_nonzero(reach))[:1]
        to_window = window.width / size[0], window.height / size[1]
        return [
            Find(find.box.scaled(*to_window).moved(window.left, window.top), find.mask, find.box.of(pixels))
            for find in traced
        ] or [rough.scaled(*to_full)]
