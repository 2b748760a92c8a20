"""A fruit's size, from its outline."""

import cv2
import numpy as np

from edge.measures import DIAMETER, LENGTH, WIDTH
from edge.vision.finder import Find


def sizes_of(find: Find, mm_per_px: float) -> dict[str, float]:
    """Length and width are what a calliper would give, along the fruit's long axis and across it."""
    box = find.box
    extents = np.array([box.width, box.height], float)
    if find.mask is not None and find.mask.any():
        pixel = extents / find.mask.shape[::-1]
        hull = cv2.convexHull(cv2.findNonZero(find.mask)).reshape(-1, 2) * pixel
        moments = cv2.moments(hull.astype(np.float32))
        turn = np.arctan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2
        axes = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
        extents = np.ptp(hull @ axes, axis=0) + pixel.mean() / 2  # the hull runs through pixels' centres
    width, length = sorted((extents * mm_per_px).tolist())
    return {DIAMETER: find.diameter_px * mm_per_px, LENGTH: length, WIDTH: width}
