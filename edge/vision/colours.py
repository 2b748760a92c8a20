"""How much of a fruit's skin is of each colour, which is how tomato and apple standards set their grades."""

import cv2
import numpy as np

from edge.measures import BLUSH, GREEN, PINK, RED, YELLOW
from edge.vision.finder import Find

SIDE = 40
PINK_FROM, YELLOW_FROM, GREEN_FROM, BLUE_FROM, RED_FROM = 16, 32, 58, 170, 300  # degrees of hue
GREY, PALE = (
    40,
    115,
)  # saturations, of 255: under the one there is no hue, and under the other a light red is pink
DARK, LIGHT, BRIGHT = 25, 140, 200  # levels, of 255


def colour_shares(rgb: np.ndarray, find: Find) -> dict[str, float]:
    """Percentages of the skin whose colour shows, so not of glints or deep shadow. It takes a mask."""
    if find.mask is None or not find.area_px:
        return {}
    pixels, mask = (
        cv2.resize(each, (SIDE, SIDE), interpolation=cv2.INTER_NEAREST_EXACT)
        for each in (find.box.of(rgb), find.mask)
    )
    hue, saturation, level = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV))
    kinds = cv2.LUT(hue, _BY_HUE) + cv2.LUT(saturation, _BY_SATURATION) + cv2.LUT(level, _BY_LEVEL)
    counts = cv2.calcHist([kinds], [0], cv2.erode(mask, None), [_BANDS.shape[1]], [0, _BANDS.shape[1]])
    skin, *bands = (_BANDS @ counts.ravel()).tolist()
    return {name: 100 * count / max(skin, 1) for name, count in zip(_NAMES, bands, strict=True)}


def _bands() -> np.ndarray:
    """For each kind of pixel, whether it counts as skin, and then as each of `_NAMES`."""
    level, saturation, hue = np.indices((4, 3, 5)).reshape(3, -1)
    skin = (level > 0) & ~((level == 3) & (saturation == 0))
    coloured = skin & (saturation > 0)
    blush, red = coloured & (hue <= 1), coloured & (hue == 0) & ((saturation == 2) | (level == 1))
    return np.array(
        [skin, coloured & (hue == 3), coloured & (hue == 2), blush & ~red, red, blush], np.float32
    )


_NAMES = GREEN, YELLOW, PINK, RED, BLUSH
_BANDS, _BYTES = _bands(), np.arange(256)
# A pixel's kind is the sum of these three. OpenCV's hue is in steps of two degrees.
_BY_HUE, _BY_SATURATION, _BY_LEVEL = np.array(
    [
        np.digitize(2 * _BYTES, [PINK_FROM, YELLOW_FROM, GREEN_FROM, BLUE_FROM, RED_FROM]) % 5,
        5 * np.digitize(_BYTES, [GREY, PALE]),
        15 * np.digitize(_BYTES, [DARK, LIGHT, BRIGHT]),
    ],
    np.uint8,
)
