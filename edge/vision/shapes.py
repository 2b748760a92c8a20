"""From foreground to fruit: joining the scraps of one, and parting several that touch."""

import math

import cv2
import numpy as np

from edge.fruit import Box
from edge.vision.finder import Find, largest_first

ROUND = 1.2  # a shape with less area than this many of its widest circle is one fruit
NECK = 0.75  # two fruit meet at a neck narrower than this share of the smaller
LEAST_BESIDE_LARGEST = 0.45  # in width; anything thinner is a stalk, a leaf or a deep shadow
LEAST_IF_ROUND = 0.2
PLUMP = 0.88
CONVEX = 1.04  # a hull this close to its shape leaves no room for a neck
_JOIN = np.ones((5, 5), np.uint8)


def blobs(foreground: np.ndarray, least_px: float) -> list[Find]:
    """The connected shapes of a 0/1 picture, holes filled, largest first."""
    finds = []
    for outline in outlines_of(foreground):
        left, top, width, height = cv2.boundingRect(outline)
        if width * height >= least_px:
            mask = np.zeros((height, width), np.uint8)
            cv2.drawContours(mask, [outline], 0, 1, cv2.FILLED, offset=(-left, -top))
            finds.append(Find(Box(left, top, left + width, top + height), mask))
    return largest_first([find for find in finds if find.area_px >= least_px])


def fruit_shapes(foreground: np.ndarray, unlike: np.ndarray, least_radius_px: float) -> list[Find]:
    """Dark fruit on a dark belt shows in patches, so a cluster is one fruit unless it is plainly several."""
    shapes = []
    for cluster in blobs(cv2.morphologyEx(foreground, cv2.MORPH_CLOSE, _JOIN), math.pi * least_radius_px**2):
        assert cluster.mask is not None
        left, top, right, bottom = cluster.box
        pieces = []
        if not is_round(cluster.mask, ROUND, depth_of(cluster.mask)):
            window = np.s_[top:bottom, left:right]
            pieces = _several(
                _without_blur(foreground[window] & cluster.mask, unlike[window]), least_radius_px
            )
        shapes += [trimmed(piece, left, top) for piece in pieces] or [cluster]
    return shapes


def _without_blur(mask: np.ndarray, unlike: np.ndarray) -> np.ndarray:
    """Blur fills a neck with faint pixels. A blurred edge truly lies where its contrast is half."""
    return mask & (cv2.erode(mask, None, borderValue=0) | (unlike >= cv2.dilate(unlike, _JOIN) // 2))


def _several(mask: np.ndarray, least_radius_px: float) -> list[np.ndarray]:
    """A hole may be a glint on one fruit or the belt between three, so both readings are tried."""
    outlines = outlines_of(mask)
    hull_px = cv2.contourArea(cv2.convexHull(outlines[0])) if len(outlines) == 1 else math.inf
    if not outlines or hull_px < CONVEX * cv2.contourArea(outlines[0]):
        return []
    filled = cv2.drawContours(mask.copy(), outlines, -1, 1, cv2.FILLED)
    best, most = [], 0.6 * cv2.countNonZero(mask)
    for reading in [filled] if np.array_equal(filled, mask) else [filled, mask]:
        pieces = cut_at_necks(reading, NECK, least_radius_px)
        plump = [cv2.countNonZero(piece & mask) for piece in pieces if plumpness(piece) >= PLUMP]
        if len(plump) >= 2 and sum(plump) > most:
            best, most = pieces, sum(plump)
    return best


def outlines_of(mask: np.ndarray) -> list[np.ndarray]:
    return cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]


def depth_of(mask: np.ndarray) -> np.ndarray:
    """How far each pixel is inside the shape."""
    framed = cv2.copyMakeBorder(mask, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    return cv2.distanceTransform(framed, cv2.DIST_L2, 5)[1:-1, 1:-1]


def cut_at_necks(mask: np.ndarray, neck: float, least_radius_px: float) -> list[np.ndarray]:
    """Cut at the necks, leaving a gap, so that no fruit is graded on its neighbour's skin."""
    depth = depth_of(mask)
    cores, widest = _cores(depth, neck), float(depth.max())
    least = max(least_radius_px, LEAST_IF_ROUND * widest)
    if sum(level >= neck * least for _, level in cores) < 2:
        return []
    outside = np.array([cv2.distanceTransform(1 - core, cv2.DIST_L2, 5) - level for core, level in cores])
    nearest, runner_up = np.partition(outside, 1, axis=0)[:2]
    owner = np.where((mask > 0) & (runner_up - nearest > 1), outside.argmin(axis=0), -1)
    pieces = [((owner == index).view(np.uint8), level / neck) for index, (_, level) in enumerate(cores)]
    return [
        piece
        for piece, radius in pieces
        if radius >= least
        and piece.any()
        and (radius >= LEAST_BESIDE_LARGEST * widest or is_round(piece, 1.5, depth))
    ]


def _cores(depth: np.ndarray, neck: float) -> list[tuple[np.ndarray, float]]:
    """The summits of `depth` that necks cut off from each other, each as a mask and the depth at its rim."""
    summits = np.where((depth >= cv2.dilate(depth, None)) & (depth >= 2), depth, 0)
    claimed = np.zeros(depth.shape, bool)
    cores = []
    while summits.any():
        summit = np.unravel_index(summits.argmax(), depth.shape)
        level = neck * float(depth[summit])
        regions = cv2.connectedComponents((depth > level).view(np.uint8))[1]
        core = regions == regions[summit]
        if not claimed[core].any():
            cores.append((core.view(np.uint8), level))
        claimed |= core
        summits[core] = 0
    return cores


def is_round(piece: np.ndarray, circles: float, depth: np.ndarray) -> bool:
    """Whether it has less area than this many of its widest circle."""
    return cv2.countNonZero(piece) < circles * math.pi * depth[piece > 0].max() ** 2


def plumpness(piece: np.ndarray) -> float:
    """The share of its convex hull that it fills."""
    return cv2.countNonZero(piece) / cv2.countNonZero(filled_hull(piece))


def filled_hull(piece: np.ndarray) -> np.ndarray:
    return cv2.fillConvexPoly(np.zeros_like(piece), cv2.convexHull(cv2.findNonZero(piece)), 1)


def trimmed(piece: np.ndarray, left: int = 0, top: int = 0) -> Find:
    x, y, width, height = cv2.boundingRect(piece)
    return Find(
        Box(left + x, top + y, left + x + width, top + y + height), piece[y : y + height, x : x + width]
    )
