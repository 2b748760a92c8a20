"""Pictures for the page, and photos from it. This runs in the station, which has OpenCV loaded anyway."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edge.errors import FileError, RipelineError
from edge.fruit import Box, Fruit
from edge.page.link import Picture
from edge.vision.crop import thumbnail
from edge.vision.encoding import as_jpeg

LONGEST_PX = 640
QUALITY = 70
UPLOAD_PX = 1600  # as live.js shrinks them
MAX_DECODED_PIXELS = 13_000_000  # a JPEG shrinks as it decodes, so this admits far larger ones


def picture_of(
    rgb: np.ndarray, fruits: Sequence[tuple[Box, Fruit | None]], seen: float, shot: int | None = None
) -> Picture:
    whole = (rgb.shape[1], rgb.shape[0]) * 2
    boxes = [
        {
            "box": [round(float(edge / size), 4) for edge, size in zip(box, whole, strict=True)],
            "label": fruit and fruit.label,
            "doubt": fruit.status if fruit and fruit.status != "ok" else None,
            "counts_as": fruit and fruit.grade,
            "value": fruit and fruit.value,
            # On a belt, it has rolled since.
            "blemish_outlines": fruit.blemish_outlines if fruit and shot is not None else (),
        }
        for box, fruit in fruits
    ]
    return Picture(as_jpeg(thumbnail(rgb, LONGEST_PX), QUALITY), boxes, seen, shot)


def read_upload(path: Path) -> np.ndarray:
    from edge.vision.photos import read_photo

    try:
        return thumbnail(read_photo(path, max_decoded=MAX_DECODED_PIXELS).rgb, UPLOAD_PX)
    except FileError as error:  # its temporary name would mean nothing to the sender
        raise RipelineError(error.cause) from error
