"""What the fruit looks like, from the one in the middle of each close-up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from edge.progress import progress
from edge.vision.crop import resize
from export.teachers.models import Describer, Tracer
from export.teachers.shapes import Shape, looks_of, shapes_at

ACROSS = 3  # close-ups are traced on sheets of this many each way, since each picture costs SAM seconds
TILE_PX, GUTTER_PX = 200, 20
LEAST_FIT = 0.25
_PROMPTS = np.array([[0.5, 0.5], [0.4, 0.56], [0.6, 0.56]])


@dataclass(frozen=True)
class Specimen:
    """A close-up, and its fruit."""

    rgb: np.ndarray
    shape: Shape
    looks: np.ndarray


def specimens_in(closeups: Sequence[np.ndarray], describer: Describer, tracer: Tracer) -> list[Specimen]:
    """Those in whose middle there is no one thing are left out."""
    sheets = [closeups[first : first + ACROSS**2] for first in range(0, len(closeups), ACROSS**2)]
    return [
        Specimen(tile, shape, looks_of([shape], tile, describer)[0])
        for sheet in progress(sheets, "Outlining sheets of close-ups", len(sheets))
        for tile, shape in _traced([_tile(rgb) for rgb in sheet], tracer)
    ]


def _tile(rgb: np.ndarray) -> np.ndarray:
    """On a square of its border's colour, so that a fruit which fills the photo has an edge."""
    width, height = np.ceil(np.array(rgb.shape[1::-1]) * (TILE_PX - 2 * GUTTER_PX) / max(rgb.shape)).astype(
        int
    )
    border = np.median(np.vstack([rgb[0], rgb[-1], rgb[:, 0], rgb[:, -1]]), axis=0)
    tile = np.full((TILE_PX, TILE_PX, 3), border, np.uint8)
    top, left = (TILE_PX - height) // 2, (TILE_PX - width) // 2
    tile[top : top + height, left : left + width] = resize(rgb, width, height)
    return tile


def _traced(tiles: Sequence[np.ndarray], tracer: Tracer) -> Iterator[tuple[np.ndarray, Shape]]:
    sheet = np.zeros((ACROSS * TILE_PX, ACROSS * TILE_PX, 3), np.uint8)
    corners = [TILE_PX * np.array(divmod(index, ACROSS), np.int32) for index in range(len(tiles))]
    for (x, y), tile in zip(corners, tiles, strict=True):
        sheet[y : y + TILE_PX, x : x + TILE_PX] = tile
    tracer.look_at(sheet)
    for corner, tile in zip(corners, tiles, strict=True):
        readings = shapes_at((corner + _PROMPTS * TILE_PX) / len(sheet), tracer, sheet.shape[1::-1])
        shapes = [Shape(each.points - corner, each.faith, (TILE_PX, TILE_PX)) for each in readings]
        best = max(shapes, key=_fit, default=None)
        if best and _fit(best) >= LEAST_FIT:
            yield tile, best


def _fit(shape: Shape) -> float:
    """How much it looks like the subject of the photo: sure, plump, central, and not the photo itself."""
    off_centre = np.hypot(*(np.reshape(shape.box, (2, 2)).mean(axis=0) / TILE_PX - 0.5))
    oblong = cv2.contourArea(shape.points) > 0.93 * shape.box.width * shape.box.height
    if shape.sides_touched or oblong or off_centre > 0.15:
        return 0.0
    return shape.faith * shape.plumpness**3 * min(1, (shape.area_px / TILE_PX**2 / 0.2) ** 0.5)
