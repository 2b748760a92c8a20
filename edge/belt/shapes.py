"""From foreground to fruit: joining the scraps of one, and parting several that touch."""

import math

import cv2
import numpy as np

from edge.fruit import Box
from edge.vision.backdrop import blobs
from edge.vision.finder import Find

ROUND = 1.2  # a shape with less area than this many of its widest circle is one fruit
NECK = 0.75  # two fruit meet at a neck narrower than this share of the smaller
LEAST_BESIDE_LARGEST = 0.45  # in width; anything thinner is a stalk, a leaf or a deep shadow
PLUMP = 0.88  # the share of its convex hull that a fruit fills
CONVEX = 1.04  # a hull this close to its shape leaves no room for a neck
_JOIN = np.ones((5, 5), np.uint8)


def fruit_shapes(foreground: np.ndarray, unlike: np.ndarray, least_radius_px: float) -> list[Find]:
    """Dark fruit on a dark belt shows in patches, so a cluster is one fruit unless it is plainly several."""
    shapes = []
    for cluster in blobs(cv2.morphologyEx(foreground, cv2.MORPH_CLOSE, _JOIN), math.pi * least_radius_px**2):
        assert cluster.mask is not None
        left, top, right, bottom = cluster.box
        pieces = []
        if cluster.area_px > ROUND * math.pi * _depth(cluster.mask).max() ** 2:
            window = np.s_[top:bottom, left:right]
            pieces = _several(
                _without_blur(foreground[window] & cluster.mask, unlike[window]), least_radius_px
            )
        shapes += [_trimmed(piece, left, top) for piece in pieces] or [cluster]
    return shapes


def _without_blur(mask: np.ndarray, unlike: np.ndarray) -> np.ndarray:
    """Blur fills a neck with faint pixels. A blurred edge truly lies where its contrast is half."""
    return mask & (cv2.erode(mask, None, borderValue=0) | (unlike >= cv2.dilate(unlike, _JOIN) // 2))


def _several(mask: np.ndarray, least_radius_px: float) -> list[np.ndarray]:
    """A hole may be a glint on one fruit or the belt between three, so both readings are tried."""
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    if len(outlines) == 1 and cv2.contourArea(cv2.convexHull(outlines[0])) < CONVEX * cv2.contourArea(
        outlines[0]
    ):
        return []
    filled = cv2.drawContours(mask.copy(), outlines, -1, 1, cv2.FILLED)
    best, most = [], 0.6 * cv2.countNonZero(mask)
    for reading in [filled] if np.array_equal(filled, mask) else [filled, mask]:
        pieces = _pieces(reading, least_radius_px)
        plump = [cv2.countNonZero(piece & mask) for piece in pieces if _is_plump(piece)]
        if len(plump) >= 2 and sum(plump) > most:
            best, most = pieces, sum(plump)
    return best


def _depth(mask: np.ndarray) -> np.ndarray:
    """How far each pixel is inside the shape."""
    framed = cv2.copyMakeBorder(mask, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    return cv2.distanceTransform(framed, cv2.DIST_L2, 5)[1:-1, 1:-1]


def _pieces(mask: np.ndarray, least_radius_px: float) -> list[np.ndarray]:
    """Cut at the necks, leaving a gap, so that no fruit is graded on its neighbour's skin."""
    depth = _depth(mask)
    cores = _cores(depth)
    least_level = NECK * max(least_radius_px, LEAST_BESIDE_LARGEST * float(depth.max()))
    fruit = [index for index, (_, level) in enumerate(cores) if level >= least_level]
    if len(fruit) < 2:
        return []
    outside = np.array([cv2.distanceTransform(1 - core, cv2.DIST_L2, 5) - level for core, level in cores])
    nearest, runner_up = np.partition(outside, 1, axis=0)[:2]
    owner = np.where((mask > 0) & (runner_up - nearest > 1), outside.argmin(axis=0), -1)
    return [piece.view(np.uint8) for index in fruit if (piece := owner == index).any()]


def _cores(depth: np.ndarray) -> list[tuple[np.ndarray, float]]:
    """The summits of `depth` that necks cut off from each other, each as a mask and the depth at its rim."""
    summits = np.where((depth >= cv2.dilate(depth, None)) & (depth >= 2), depth, 0)
    claimed = np.zeros(depth.shape, bool)
    cores = []
    while summits.any():
        summit = np.unravel_index(summits.argmax(), depth.shape)
        level = NECK * float(depth[summit])
        regions = cv2.connectedComponents((depth > level).view(np.uint8))[1]
        core = regions == regions[summit]
        if not claimed[core].any():
            cores.append((core.view(np.uint8), level))
        claimed |= core
        summits[core] = 0
    return cores


def _is_plump(piece: np.ndarray) -> bool:
    hull = cv2.fillConvexPoly(np.zeros_like(piece), cv2.convexHull(cv2.findNonZero(piece)), 1)
    return cv2.countNonZero(piece) >= PLUMP * cv2.countNonZero(hull)


def _trimmed(piece: np.ndarray, left: int, top: int) -> Find:
    x, y, width, height = cv2.boundingRect(piece)
    return Find(
        Box(left + x, top + y, left + x + width, top + y + height), piece[y : y + height, x : x + width]
    )
