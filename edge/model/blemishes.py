"""From a model's map of the damage in a crop to outlines on the fruit."""

import cv2
import numpy as np

from edge.fruit import Box, Outlines, reframed
from edge.vision.crop import CropRule, filled_part
from edge.vision.finder import Find
from edge.vision.shapes import outlines_of

BLEMISH_MAP = "blemish_map"
DAMAGED_FROM = 0.5
MOST_OUTLINES = 8
FINER = 3  # than the map's cells, so that an outline has no steps


def blemish_outlines(damage: np.ndarray, find: Find, rule: CropRule) -> Outlines:
    if not damage.max() > DAMAGED_FROM:
        return ()
    damaged = cv2.resize(damage, None, fx=FINER, fy=FINER) > DAMAGED_FROM
    largest = sorted(outlines_of(damaged.view(np.uint8)), key=cv2.contourArea, reverse=True)[:MOST_OUTLINES]
    corners = (cv2.approxPolyDP(each, 1, closed=True).reshape(-1, 2) + 0.5 for each in largest)
    in_crop = [(each / damaged.shape[::-1]).tolist() for each in corners if len(each) >= 3]
    return reframed(in_crop, Box(0, 0, rule.width, rule.height), filled_part(find, rule))
