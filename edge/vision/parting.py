"""Parting fruit that touch or overlap, in a shape that was traced finely enough to show where they meet."""

from collections.abc import Iterator
from itertools import combinations

import cv2
import numpy as np

from edge.vision.finder import Find
from edge.vision.shapes import NECK, cut_at_necks, depth_of, is_round, outlines_of, plumpness, trimmed

NOTCH = 0.035  # of a shape's width: how deep its outline dips where two fruit meet
WAIST = 0.07  # the same, for a dip that no single plump fruit has
STALK = 0.45  # of a shape's depth; anything thinner is a stalk or a leaf
SHALLOW_NECK = 0.93
OBLONG = 1.4  # a shape with more area than this many of its widest circle may be two that overlap
SMOOTH = 0.93  # the plumpness of a whole fruit
GAP = 0.85  # a hole that is plumper is a glint, and not the ground between fruit
LEAST_RADIUS_PX = 4
LEAST_SIDE = 0.2  # of a shape's area, on each side of a cut between two notches


def may_be_several(rough: Find) -> bool:
    """Whether a shape in a thumbnail is worth tracing finely, to see."""
    mask = rough.mask
    return mask is not None and (
        len(_notches(mask, WAIST)) >= 2 or not is_round(mask, OBLONG, depth_of(mask))
    )


def parted(mask: np.ndarray) -> list[Find]:
    """The fruit in a shape, if it is plainly several."""
    if len(_notches(mask, NOTCH)) < 2:
        return []
    mask = _without_glints(mask)
    for pieces in _readings(mask):
        whole = sum(map(cv2.countNonZero, pieces)) > 0.85 * cv2.countNonZero(mask)
        if len(pieces) >= 2 and whole and all(plumpness(piece) >= SMOOTH for piece in pieces):
            return [*map(trimmed, pieces)]
    return []


def is_lobed(mask: np.ndarray | None) -> bool:
    """Whether it has a waist even without its stalks and leaves."""
    if mask is None or len(_notches(mask, WAIST)) < 2:
        return False
    depth = depth_of(mask)
    thin = STALK * float(depth.max())
    body = cv2.distanceTransform((depth <= thin).view(np.uint8), cv2.DIST_L2, 5) <= thin
    return len(_notches(body.view(np.uint8), WAIST)) >= 2


def _readings(mask: np.ndarray) -> Iterator[list[np.ndarray]]:
    """Fruit that touch, round fruit that overlap, and long fruit side by side."""
    depth = depth_of(mask)
    for neck, circles in ((NECK, 2.5), (SHALLOW_NECK, 1.15)):
        pieces = cut_at_necks(mask, neck, LEAST_RADIUS_PX)
        if all(is_round(piece, circles, depth) for piece in pieces):
            yield pieces
    if is_lobed(mask):
        yield _cut_at_notches(mask)


def _cut_at_notches(mask: np.ndarray) -> list[np.ndarray]:
    """Along the line between two notches that leaves the plumpest side, and then so again."""
    best, plumpest = [mask], 0.0
    for first, second in combinations(_notches(mask, WAIST)[:6].tolist(), 2):
        _, labels, sizes, _ = cv2.connectedComponentsWithStats(cv2.line(mask.copy(), first, second, 0, 2))
        large = np.flatnonzero(sizes[1:, cv2.CC_STAT_AREA] > LEAST_SIDE * cv2.countNonZero(mask)) + 1
        sides = [(labels == label).view(np.uint8) for label in large]
        if len(sides) == 2 and (plump := max(map(plumpness, sides))) > plumpest:
            best, plumpest = sides, plump
    return best if len(best) == 1 else [piece for side in best for piece in _cut_at_notches(side)]


def _without_glints(mask: np.ndarray) -> np.ndarray:
    filled = cv2.drawContours(mask.copy(), outlines_of(mask), -1, 1, cv2.FILLED)
    gaps = [
        hole
        for hole in outlines_of(filled - mask)
        if 12 < cv2.contourArea(hole) < GAP * cv2.contourArea(cv2.convexHull(hole))
    ]
    return cv2.drawContours(filled, gaps, -1, 0, cv2.FILLED)


def _notches(mask: np.ndarray, share: float) -> np.ndarray:
    """Where the largest outline dips below its convex hull by this share of its width, deepest first."""
    outline = max(outlines_of(mask), key=cv2.contourArea, default=np.zeros((0, 2), np.int32))
    dips = None
    if len(outline) >= 4:
        dips = cv2.convexityDefects(outline, np.sort(cv2.convexHull(outline, returnPoints=False), axis=0))
    if dips is None:
        return np.zeros((0, 2), np.int32)
    _, _, places, depths = dips.reshape(-1, 4).T
    deep = depths > 256 * max(1.0, share * min(cv2.minAreaRect(outline)[1]))
    return outline.reshape(-1, 2)[places[deep][np.argsort(-depths[deep])]]
