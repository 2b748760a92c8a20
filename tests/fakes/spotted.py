"""Drawn fruit with spots whose size and place are known."""

import cv2
import numpy as np

from edge.simulation.drawing import SKINS, DrawnFruit, paint_spot

MIDDLE, SPOT, DIAMETER = (90, 80), (104, 70), 110


def picture(percent=0, seed=0, skin="ripe"):
    rgb = np.full((160, 200, 3), 235, np.uint8)
    DrawnFruit.random(SKINS[skin], np.random.default_rng(100 + seed)).paint(rgb, *MIDDLE, DIAMETER)
    if percent:
        paint_spot(rgb, *SPOT, DIAMETER / 2 * np.sqrt(percent / 100))
    return rgb


def draw_spotted(folder, count, percent=8):
    folder.mkdir(parents=True)
    for index in range(count):
        cv2.imwrite(str(folder / f"{index}.png"), picture(percent, 50 + index)[..., ::-1])
