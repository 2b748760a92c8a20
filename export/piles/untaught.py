"""Finding fruit on a plain background, which needs no teaching and no PyTorch."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.fruit import Box
from edge.vision.backdrop import Backdrop, contrast
from edge.vision.crop import thumbnail
from edge.vision.finder import Find
from edge.vision.plain import cut_out
from edge.vision.shapes import blobs, fruit_shapes
from export.piles.contents import FruitView, box_points, outline_points

SMALL_PX = 160
NOISE = 22  # of a belt's weave, in contrast
LEAST_RADIUS = 0.025  # of the picture's length
MOST_STIR = 0.02  # the share of a plain belt that differs from frame to frame, and is no fruit
FRUITLIKE = 0.7  # of its convex hull
TRACED_PX = 96


def views_in(finds: Sequence[Find] | None, rgb: np.ndarray) -> list[FruitView]:
    """`finds` come largest first. A photo in which nothing stands out is taken to show one fruit."""
    if not finds:
        return [FruitView(box_points(0, 0, 1, 1), "whole")]
    largest, *others = _outlined(finds, rgb)
    return [largest, *(view for view in others if not view.is_cut)]  # or it is part of a neighbour


def views_in_frame(rgb: np.ndarray, around: Sequence[np.ndarray]) -> list[FruitView]:
    """Where rails or walls are in view, the frames `around` it show what is always there."""
    if (finds := cut_out(rgb, parting=True)) is None:
        bare = _bare_scene(around)
        finds = [find for shape in _passing(rgb, bare)[0] for find in bare.outlines(rgb, shape, parting=True)]
    return _outlined([find for find in finds if find.diameter_px >= LEAST_RADIUS * max(rgb.shape)], rgb)


def only_fruit_passes(frames: Sequence[np.ndarray]) -> bool:
    """Not so if the camera moves over clutter, or the belt has holes, links or cups."""
    bare, stirs = _bare_scene(frames), []
    for rgb in frames:
        shapes, unlike = _passing(rgb, bare)
        fruit = np.zeros_like(unlike)
        for shape in shapes:
            if _is_fruitlike(shape, unlike.shape):
                shape.box.of(fruit)[:] |= shape.mask
        stirs.append(np.mean((unlike > NOISE) & (cv2.dilate(fruit, None, iterations=3) == 0)))
    return bool(np.median(stirs) <= MOST_STIR)


def _outlined(finds: Sequence[Find], rgb: np.ndarray) -> list[FruitView]:
    return [FruitView(outline_points(find, rgb.shape[1::-1]), "plain") for find in finds]


def _bare_scene(frames: Sequence[np.ndarray]) -> Backdrop:
    return Backdrop(np.median([thumbnail(rgb, SMALL_PX) for rgb in frames], axis=0).astype(np.uint8), NOISE)


def _passing(rgb: np.ndarray, bare: Backdrop) -> tuple[list[Find], np.ndarray]:
    """In its thumbnail, with the contrast that they were found by."""
    unlike = contrast(thumbnail(rgb, SMALL_PX), bare.rgb)
    return fruit_shapes(bare.foreground(unlike), unlike, LEAST_RADIUS * max(unlike.shape)), unlike


def _is_fruitlike(shape: Find, within: tuple[int, ...]) -> bool:
    spans = shape.box.height >= within[0] - 1 or shape.box.width >= within[1] - 1  # as a roller does
    return not spans and shape.area_px >= FRUITLIKE * cv2.contourArea(
        cv2.convexHull(cv2.findNonZero(shape.mask))
    )


def grown_from(rgb: np.ndarray, point: np.ndarray, usual_size: float) -> np.ndarray | None:
    """The outline of a fruit that was missed. Its `usual_size` is a share of the picture's length."""
    x, y = np.minimum(point * rgb.shape[1::-1], np.subtract(rgb.shape[1::-1], 1)).astype(int).tolist()
    reach = max(8, round(usual_size * max(rgb.shape)))
    window = Box(x - reach, y - reach, x + reach, y + reach).around(0, rgb.shape)
    pixels = np.ascontiguousarray(thumbnail(window.of(rgb), TRACED_PX))
    scale = pixels.shape[1] / window.width
    middle = int((x - window.left) * scale), int((y - window.top) * scale)
    kinds = np.full(pixels.shape[:2], cv2.GC_BGD, np.uint8)
    for kind, radius in ((cv2.GC_PR_BGD, 0.95), (cv2.GC_PR_FGD, 0.2), (cv2.GC_FGD, 0.05)):
        cv2.circle(kinds, middle, max(1, round(radius * reach * scale)), kind, cv2.FILLED)
    kinds[[0, -1]] = kinds[:, [0, -1]] = cv2.GC_BGD
    if not (kinds & 1).any():
        return None
    cv2.grabCut(pixels, kinds, None, None, None, 4, cv2.GC_INIT_WITH_MASK)
    for blob in blobs(kinds & 1, 4 * np.pi * (0.05 * reach * scale) ** 2):
        if blob.box.left <= middle[0] < blob.box.right and blob.box.top <= middle[1] < blob.box.bottom:
            box = blob.box.scaled(1 / scale, 1 / scale).moved(window.left, window.top)
            return outline_points(Find(box, blob.mask), rgb.shape[1::-1]).clip(0, 1)
    return None
