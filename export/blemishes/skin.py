"""Which part of a photo that is graded whole is the fruit."""

import cv2
import numpy as np

from edge.vision.crop import resize
from edge.vision.finder import Find
from edge.vision.shapes import filled_hull

SIDE = 48
SURELY_FRUIT, LIKELY_FRUIT, SURELY_NOT = 0.25, 0.65, 1.1  # from the middle, where 1 reaches the sides
_FROM_MIDDLE = np.hypot(*(np.indices((SIDE, SIDE)) * 2 + 1 - SIDE)) / SIDE


def skin_picture(rgb: np.ndarray, find: Find) -> np.ndarray:
    """Like `rgb`, but white on the fruit and black elsewhere."""
    skin = _spread_from_middle(find.box.of(rgb)) if find.mask is None else find.mask
    picture = np.zeros_like(rgb)
    inside = find.box.of(picture)
    inside[:] = resize(skin * np.uint8(255), *inside.shape[1::-1])[..., None]
    return picture


def _spread_from_middle(rgb: np.ndarray) -> np.ndarray:
    """By GrabCut. Where the surroundings look the same, as in a heap, the middle itself is taken."""
    zones = np.array([cv2.GC_FGD, cv2.GC_PR_FGD, cv2.GC_PR_BGD, cv2.GC_BGD], np.uint8)
    guess = zones[np.digitize(_FROM_MIDDLE, [SURELY_FRUIT, LIKELY_FRUIT, SURELY_NOT])]
    middle = guess & 1
    cv2.setRNGSeed(0)
    cv2.grabCut(resize(rgb, SIDE, SIDE), guess, None, None, None, 2, cv2.GC_INIT_WITH_MASK)
    parts = cv2.connectedComponents(guess & 1)[1]
    fruit = filled_hull((parts == parts[SIDE // 2, SIDE // 2]).view(np.uint8))
    return fruit if fruit.sum() > middle.sum() / 3 else middle
