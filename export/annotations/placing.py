"""Holding a label file against its photo, so that boxes end in the upright photo's pixels."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge.errors import FileError
from edge.vision.decoding import orientation
from edge.vision.photos import read_photo
from export.annotations.boxed import BoxedPhoto, Record

LEAST_SIDE_PX = 0.5  # anything smaller is a stray click, or lay outside the photo
# For each EXIF quarter turn: whether x and y run backwards once they have been swapped.
_MIRRORED = {5: (False, False), 6: (True, False), 7: (True, True), 8: (False, True)}


def placed(record: Record, photo: Path) -> BoxedPhoto:
    size = read_photo(photo, detail_px=1).size_wh
    corners = np.array([box.xyxy for box in record.boxes], np.float64).reshape(-1, 2, 2)
    if not np.isfinite(corners).all():
        raise FileError(record.file, "a box has a corner that is not a number; draw it again")
    for name in {box.name.strip() for box in record.boxes}:
        if not name or min(name) < " ":
            raise FileError(record.file, f"a box has the class {name!r:.60}; give it a name on one line")
    if record.fractions:
        corners = corners * size
    elif record.size_wh and min(record.size_wh) > 0 and record.size_wh != size:
        corners = _redrawn(corners, record.size_wh, size, record.file, photo)
        if (record.size_wh[0] > record.size_wh[1]) != (
            size[0] > size[1]
        ):  # turned, which the outlines were not
            record = replace(record, boxes=[box._replace(outline=()) for box in record.boxes])
    corners = np.sort(corners, axis=1).clip(0, size)
    boxes = tuple(
        box._replace(xyxy=tuple(each.ravel().tolist()))
        for box, each in zip(record.boxes, corners, strict=True)
        if (each[1] - each[0]).min() >= LEAST_SIDE_PX
    )
    return BoxedPhoto(photo, size, boxes, record.by_machine)


def _redrawn(
    corners: np.ndarray, drawn_wh: tuple[float, float], size: tuple[int, int], file: Path, photo: Path
) -> np.ndarray:
    """Boxes from a tool that ignored the photo's EXIF turn, or drawn before the photo was resized."""
    fractions, proportion = corners / drawn_wh, drawn_wh[0] / drawn_wh[1]
    if math.isclose(proportion, size[0] / size[1], rel_tol=0.02):
        return fractions * size
    if (
        math.isclose(proportion, size[1] / size[0], rel_tol=0.02)
        and (turn := orientation(photo)) in _MIRRORED
    ):
        return np.where(_MIRRORED[turn], 1 - fractions[..., ::-1], fractions[..., ::-1]) * size
    raise FileError(
        file,
        f"its boxes were drawn on a picture of {drawn_wh[0]:g} x {drawn_wh[1]:g}, but {photo.name} is "
        f"{size[0]} x {size[1]}; restore the photo, or correct the size in the labels",
    )
