"""A fruit's outline as a few numbers: how far it reaches from the middle of its box, in each direction.

A reach of 1 lies on the ellipse that touches the box's sides.
"""

import cv2
import numpy as np

RAYS = 16
MASK_PX = 64
ANGLES = np.linspace(0, 2 * np.pi, RAYS, endpoint=False)
_SMOOTH = np.linspace(0, 2 * np.pi, 4 * RAYS, endpoint=False)
_SHIFT = 4  # bits of a pixel


def mask_of(reaches: np.ndarray) -> np.ndarray:
    """To be stretched over its box."""
    reach = np.interp(_SMOOTH, ANGLES, reaches, period=2 * np.pi)
    points = (1 + reach * np.array([np.cos(_SMOOTH), np.sin(_SMOOTH)])).T * MASK_PX / 2 - 0.5
    mask = np.zeros((MASK_PX, MASK_PX), np.uint8)
    return cv2.fillPoly(mask, [(points * 2**_SHIFT).round().astype(np.int32)], 1, shift=_SHIFT)


def reaches_of(points: np.ndarray) -> np.ndarray:
    """From the corners of a convex outline, as x and y."""
    low, high = points.min(axis=0), points.max(axis=0)
    start = (2 * points - low - high) / np.maximum(high - low, 1e-6)
    side = np.roll(start, -1, axis=0) - start
    # A ray leaves a convex shape at the nearest of the lines through its sides.
    crossing = np.cos(ANGLES)[:, None] * side[:, 1] - np.sin(ANGLES)[:, None] * side[:, 0]
    offset = start[:, 0] * side[:, 1] - start[:, 1] * side[:, 0]
    ahead = crossing * offset > 0
    return np.where(ahead, offset / np.where(ahead, crossing, 1), np.sqrt(2)).min(axis=1)


OVAL = mask_of(np.ones(RAYS))  # what a bare box is taken to hold
