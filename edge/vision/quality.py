"""Whether a picture is good enough to grade, and what to change if not."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.vision.crop import resize
from edge.vision.finder import Find

SIDE_PX = 48
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


class Quality(NamedTuple):
    brightness: float  # of the brightest few pixels, 0 to 255
    glare: float  # the share of the fruit that is burnt out
    sharpness: float  # how much steeper the edges are than after a blur; near 1 they were blurred already


WORST_ACCEPTED = Quality(brightness=45, glare=0.4, sharpness=1.3)


def measure(rgb: np.ndarray, find: Find) -> Quality:
    """Of one fruit with a little of its surroundings, since a smooth fruit's only edge is its outline."""
    box = find.box
    left, top = max(box.left - box.width // 8, 0), max(box.top - box.height // 8, 0)
    window = rgb[top : box.bottom + box.height // 8, left : box.right + box.width // 8]
    small = resize(window, SIDE_PX, SIDE_PX)
    grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
    middle = (
        grey[SIDE_PX // 3 : -SIDE_PX // 3, SIDE_PX // 3 : -SIDE_PX // 3] if find.mask is not None else grey
    )
    ratio = _steepness(small) / (_steepness(cv2.GaussianBlur(small, (7, 7), 0)) + 1)
    # A berry of few pixels has soft edges however well it is focused.
    allowance = np.interp(max(window.shape[:2]), (SIDE_PX, 2 * SIDE_PX), (2, 1))
    return Quality(
        brightness=_near_top(small),
        glare=np.count_nonzero(middle >= 240) / middle.size,
        sharpness=float(1 + (ratio - 1) * allowance),
    )


def advice(rgb: np.ndarray, find: Find | None = None, worst: Quality = WORST_ACCEPTED) -> str | None:
    quality = measure(rgb, find or Find.whole(rgb))
    if quality.brightness < worst.brightness:
        return "too dark: add light, or lengthen the exposure"
    if quality.glare > worst.glare:
        return "too bright: shade the fruit, dim the light, or shorten the exposure"
    if quality.sharpness < worst.sharpness:
        return "blurred: focus the camera, hold it still, or shorten the exposure"
    return None


def _steepness(colours: np.ndarray) -> float:
    """The span of levels among each pixel's neighbours, where it is greatest."""
    return _near_top(cv2.morphologyEx(colours, cv2.MORPH_GRADIENT, _CROSS))


def _near_top(levels: np.ndarray) -> float:
    counts = cv2.calcHist([levels.reshape(1, -1)], [0], None, [256], [0, 256])
    return float(counts.cumsum().searchsorted(0.98 * levels.size))
