"""A photo's fine pattern and its corners, which a copy keeps however it is turned, cut or coloured."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.vision.crop import resize

PX_FOR_A_CORNER = 110
RIM_PX = 14  # a corner cannot be described nearer to the edge
NOISE = 2.0  # grey levels
PADDING = 0  # in a pattern, where the file holds no picture

_SQUARE = np.ones((5, 5), np.uint8)


@dataclass(frozen=True)
class Grain:
    pattern: np.ndarray  # uint8 about 128, at one contrast throughout
    corners: np.ndarray  # x and y
    codes: np.ndarray  # 2 x corners x 32 bytes: ORB's description of each as it is, and mirrored

    @classmethod
    def of(cls, rgb: np.ndarray, side_px: int) -> "Grain":
        """At the area of a square with this side."""
        pattern, pictured = _pattern(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), side_px)
        orb = cv2.ORB_create(
            side_px**2 // PX_FOR_A_CORNER, 1.25, 4, RIM_PX, scoreType=cv2.ORB_FAST_SCORE, fastThreshold=18
        )
        found, codes = orb.detectAndCompute(pattern, None)
        corners, both = np.empty((0, 2), np.float32), np.empty((2, 0, 32), np.uint8)
        if found:
            corners = cv2.KeyPoint_convert(found)
            for each in found:
                each.pt = pattern.shape[1] - 1 - each.pt[0], each.pt[1]
                each.angle = (180 - each.angle) % 360
            orb.setEdgeThreshold(0)  # so that it keeps every corner
            both = np.stack([codes, orb.compute(cv2.flip(pattern, 1), found)[1]])
        return cls(np.maximum(pattern, PADDING + 1) * pictured, corners, both)


def _pattern(grey: np.ndarray, side_px: int) -> tuple[np.ndarray, np.ndarray]:
    """Of the part that holds something, with 1 where that is picture and not padding."""
    pictured = _pictured(grey)
    window = _busy_part(grey, pictured)
    grey, pictured = grey[window], pictured[window]
    scale = side_px / max(cv2.countNonZero(pictured), grey.size / 3) ** 0.5
    size = [int(np.clip(side * scale, 8, 4 * side_px)) for side in grey.shape[::-1]]
    small = cv2.GaussianBlur(resize(grey, *size).astype(np.float32), (3, 3), 0.8)
    pictured = cv2.resize(pictured, size)
    inside = pictured.astype(np.float32)
    detail = (small - cv2.blur(small * inside, (9, 9)) / (cv2.blur(inside, (9, 9)) + 1e-6)) * inside
    contrast = cv2.blur(np.abs(detail), (9, 9)) + NOISE
    return cv2.convertScaleAbs(detail / contrast, alpha=48, beta=128), pictured


def _pictured(grey: np.ndarray) -> np.ndarray:
    """Turning or shifting leaves the picture as a large polygon, on a ground of one shade."""
    corners = (grey[:4, :4], grey[:4, -4:], grey[-4:, :4], grey[-4:, -4:])
    for shade in sorted({int(each[0, 0]) for each in corners if np.ptp(each) <= 3}):
        off = cv2.absdiff(grey, np.full_like(grey, shade))
        if max(off[:3].max(), off[-3:].max(), off[:, :3].max(), off[:, -3:].max()) <= 4 * NOISE:
            continue  # a picture would reach some edge
        other = cv2.morphologyEx((off > 4 * NOISE).view(np.uint8), cv2.MORPH_OPEN, _SQUARE)
        if not 0.25 < cv2.countNonZero(other) / other.size < 0.98:
            continue
        outline = max(
            cv2.findContours(other, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea
        )
        hull = cv2.convexHull(outline)
        area, inside = cv2.contourArea(hull), cv2.fillConvexPoly(np.zeros_like(grey), hull, 1)
        is_polygon = (
            cv2.contourArea(outline) > 0.9 * area
            and len(cv2.approxPolyDP(hull, 1 + area**0.5 / 100, True)) <= 8
        )
        is_bare = cv2.mean(off, 1 - cv2.dilate(inside, _SQUARE))[0] < NOISE  # as a shaded table is not
        if is_polygon and is_bare and 0.25 < area / grey.size < 0.98:
            return cv2.erode(inside, _SQUARE, iterations=2)
    return np.ones_like(grey)


def _busy_part(grey: np.ndarray, pictured: np.ndarray) -> tuple[slice, slice]:
    """A small fruit on a large table would have no grain left once it is shrunk."""
    edges = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _SQUARE) * cv2.erode(pictured, _SQUARE, iterations=2)
    left, top, width, height = cv2.boundingRect((edges > max(12, int(edges.max()) // 5)).view(np.uint8))
    if not width:
        return slice(None), slice(None)
    margin = max(width, height) // 10
    rows = slice(max(top - margin, 0), top + height + margin)
    return rows, slice(max(left - margin, 0), left + width + margin)
