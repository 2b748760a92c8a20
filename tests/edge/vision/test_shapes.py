import cv2
import numpy as np
import pytest

from edge.vision.shapes import fruit_shapes

# Each is ellipses as (x, y, half width, half height), and the number of fruit that they make.
SCENES = {
    "a pair": ([(30, 40, 12, 12), (53, 40, 12, 12)], 2),
    "large and small": ([(30, 40, 16, 16), (54, 40, 9, 9)], 2),
    "three round a gap": ([(30, 30, 12, 12), (53, 30, 12, 12), (41, 50, 12, 12)], 3),
    "four in a square": ([(x, y, 12, 12) for x in (30, 53) for y in (25, 48)], 4),
    "long fruit end to end": ([(30, 40, 24, 9), (76, 40, 24, 9)], 2),
    "long fruit side by side": ([(50, 30, 24, 9), (50, 48, 24, 9)], 2),
    "a cucumber": ([(55, 40, 45, 7)], 1),
    "a pear": ([(40, 40, 16, 16), (58, 40, 13, 9)], 1),
    "a fruit with a leaf": ([(40, 40, 16, 16), (63, 40, 8, 4)], 1),
}


@pytest.mark.parametrize("scene", SCENES)
def test_fruit_that_touch_are_parted_and_no_one_fruit_is(scene):
    ellipses, count = SCENES[scene]
    foreground = np.zeros((80, 110), np.uint8)
    for x, y, *axes in ellipses:
        cv2.ellipse(foreground, (x, y), axes, 0, 0, 360, 1, cv2.FILLED)
    assert len(fruit_shapes(foreground, foreground * 80, least_radius_px=2.5)) == count
