"""From foreground to fruit: joining the scraps of one, and parting several that touch."""

import math

import cv2
import numpy as np

from edge.fruit import Box
from edge.vision.finder import Find, largest_first

ROUND = 1.2  # a shape with less area than this many of its widest circle is one fruit
OBLONG = 1.4  # and one with more may be two that overlap
NECK = 0.75  # two fruit meet at a neck narrower than this share of the smaller
SHALLOW_NECK = 0.93  # or this, where fruit overlap; then each piece must be round
LEAST_BESIDE_LARGEST = 0.45  # in width; anything thinner is a stalk, a leaf or a deep shadow
LEAST_IF_ROUND = 0.2
NOTCH = 0.035  # of a shape's width: how deep its outline dips where two fruit meet
WAIST = 0.07  # the same, for a dip that no single plump fruit has
PLUMP = 0.88  # the share of its convex hull that a fruit fills
CONVEX = 1.04  # a hull this close to its shape leaves no room for a neck
_JOIN = np.ones((5, 5), np.uint8)


def blobs(foreground: np.ndarray, least_px: float) -> list[Find]:
    """The connected shapes of a 0/1 picture, holes filled, largest first."""
    finds = []
    for outline in _outlines(foreground):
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
        if not _is_round(cluster.mask, ROUND, _depth(cluster.mask)):
            window = np.s_[top:bottom, left:right]
            pieces = _several(
                _without_blur(foreground[window] & cluster.mask, unlike[window]), least_radius_px
            )
        shapes += [_trimmed(piece, left, top) for piece in pieces] or [cluster]
    return shapes


def _without_blur(mask: np.ndarray, unlike: np.ndarray) -> np.ndarray:
    """Blur fills a neck with faint pixels. A blurred edge truly lies where its contrast is half."""
    return mask & (cv2.erode(mask, None, borderValue=0) | (unlike >= cv2.dilate(unlike, _JOIN) // 2))


def may_be_several(rough: Find) -> bool:
    """Whether a shape in a thumbnail is worth tracing finely, to see."""
    mask = rough.mask
    return mask is not None and (notches(mask, WAIST) >= 2 or not _is_round(mask, OBLONG, _depth(mask)))


def round_pieces(mask: np.ndarray) -> list[Find]:
    """The fruit in a finely traced shape, if it is plainly several that are each about round."""
    if notches(mask) < 2:
        return []
    depth = _depth(_filled(mask))  # a piece's own would be cut short where its neighbour lay on it
    for neck, circles in ((NECK, 1.7), (SHALLOW_NECK, 1.15)):
        pieces = _best_reading(mask, neck, least_radius_px=4, least_share=0.85)
        if pieces and all(_is_round(piece, circles, depth) for piece in pieces):
            return [_trimmed(piece, 0, 0) for piece in pieces]
    return []


def is_lobed(find: Find) -> bool:
    """Whether it has a waist even without its stalks and leaves."""
    if find.mask is None or notches(find.mask, WAIST) < 2:
        return False
    depth = _depth(find.mask)
    thin = LEAST_BESIDE_LARGEST * float(depth.max())
    body = cv2.distanceTransform((depth <= thin).view(np.uint8), cv2.DIST_L2, 5) <= thin
    return notches(body.view(np.uint8), WAIST) >= 2


def notches(mask: np.ndarray, share: float = NOTCH) -> int:
    """How many times the largest outline dips below its convex hull by this share of its width."""
    outlines = _outlines(mask)
    if not outlines or len(outline := max(outlines, key=cv2.contourArea)) < 4:
        return 0
    corners = np.sort(cv2.convexHull(outline, returnPoints=False), axis=0)
    dips = cv2.convexityDefects(outline, corners)
    least_px = max(1.0, share * min(cv2.minAreaRect(outline)[1]))
    return 0 if dips is None else int(np.count_nonzero(dips[..., 3] > 256 * least_px))


def _several(mask: np.ndarray, least_radius_px: float) -> list[np.ndarray]:
    outlines = _outlines(mask)
    hull_px = cv2.contourArea(cv2.convexHull(outlines[0])) if len(outlines) == 1 else math.inf
    if not outlines or hull_px < CONVEX * cv2.contourArea(outlines[0]):
        return []
    return _best_reading(mask, NECK, least_radius_px, least_share=0.6)


def _best_reading(
    mask: np.ndarray, neck: float, least_radius_px: float, least_share: float
) -> list[np.ndarray]:
    """A hole may be a glint on one fruit or the belt between three, so both readings are tried."""
    filled = _filled(mask)
    best, most = [], least_share * cv2.countNonZero(mask)
    for reading in [filled] if np.array_equal(filled, mask) else [filled, mask]:
        pieces = _pieces(reading, neck, least_radius_px)
        plump = [cv2.countNonZero(piece & mask) for piece in pieces if _is_plump(piece)]
        if len(plump) >= 2 and sum(plump) > most:
            best, most = pieces, sum(plump)
    return best


def _outlines(mask: np.ndarray) -> list[np.ndarray]:
    return cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]


def _filled(mask: np.ndarray) -> np.ndarray:
    return cv2.drawContours(mask.copy(), _outlines(mask), -1, 1, cv2.FILLED)


def _depth(mask: np.ndarray) -> np.ndarray:
    """How far each pixel is inside the shape."""
    framed = cv2.copyMakeBorder(mask, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    return cv2.distanceTransform(framed, cv2.DIST_L2, 5)[1:-1, 1:-1]


def _pieces(mask: np.ndarray, neck: float, least_radius_px: float) -> list[np.ndarray]:
    """Cut at the necks, leaving a gap, so that no fruit is graded on its neighbour's skin."""
    depth = _depth(mask)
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
        and (radius >= LEAST_BESIDE_LARGEST * widest or _is_round(piece, 1.5, depth))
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


def _is_round(piece: np.ndarray, circles: float, depth: np.ndarray) -> bool:
    """Whether it has less area than this many of its widest circle."""
    return cv2.countNonZero(piece) < circles * math.pi * depth[piece > 0].max() ** 2


def _is_plump(piece: np.ndarray) -> bool:
    hull = cv2.fillConvexPoly(np.zeros_like(piece), cv2.convexHull(cv2.findNonZero(piece)), 1)
    return cv2.countNonZero(piece) >= PLUMP * cv2.countNonZero(hull)


def _trimmed(piece: np.ndarray, left: int, top: int) -> Find:
    x, y, width, height = cv2.boundingRect(piece)
    return Find(
        Box(left + x, top + y, left + x + width, top + y + height), piece[y : y + height, x : x + width]
    )
