"""A fruit's size, from its outline."""

import cv2
import numpy as np

from edge.measures import DIAMETER, LENGTH, WIDTH
from edge.vision.finder import Find

CUT_OFF = "partly out of the picture, so it has no size: keep fruit away from the picture's edges"
LONGEST_CUT = 0.3  # of its diameter. A round fruit then lacks 2% of its width, and far less of its area.


def is_cut_off(find: Find, picture_shape: tuple[int, ...], traced: bool) -> bool:
    """Only an outline that was `traced` shows how much of it lies along the picture's edge."""
    box, mask, slack = find.box, find.mask, 0 if traced else 1
    gaps = box.top, picture_shape[0] - box.bottom, box.left, picture_shape[1] - box.right
    if min(gaps) > slack or mask is None or not traced:
        return min(gaps) <= slack
    edges = (mask[0], box.width), (mask[-1], box.width), (mask[:, 0], box.height), (mask[:, -1], box.height)
    cuts = (edge.mean() * length for gap, (edge, length) in zip(gaps, edges, strict=True) if gap <= 0)
    return max(cuts) > LONGEST_CUT * find.diameter_px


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
