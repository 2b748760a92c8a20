"""LabelMe: a JSON file of shapes for each photo. A fruit's box is the one around its shape."""

import math
from pathlib import Path
from typing import Any

from supervision.dataset.formats.labelme import labelme_shapes_to_detections

from export.annotations.boxed import Record
from export.annotations.detections import named_boxes

_WITHOUT_AREA = ("point", "points", "line", "linestrip")


def is_labelme(document: Any) -> bool:
    return isinstance(document, dict) and "shapes" in document


def read_labelme(file: Path, document: dict[str, Any]) -> Record:
    shapes = [
        _as_rectangle(each) for each in document["shapes"] if each.get("shape_type") not in _WITHOUT_AREA
    ]
    numbers = {name: number for number, name in enumerate({shape["label"] for shape in shapes})}
    detections = labelme_shapes_to_detections(shapes, numbers, (0, 0), with_masks=False)
    boxes = named_boxes(
        detections,
        {number: "" if name is None else str(name) for name, number in numbers.items()},
        [shape["points"] for shape in shapes],
    )
    size = float(document.get("imageWidth") or 0), float(document.get("imageHeight") or 0)
    return Record(file, file, boxes, "LabelMe", size, other_shapes=len(document["shapes"]) - len(shapes))


def _as_rectangle(shape: dict[str, Any]) -> dict[str, Any]:
    """supervision skips circles, which people draw around fruit, and masks, which LabelMe's model draws."""
    points = shape["points"]
    if shape.get("shape_type") == "circle":
        (x, y), radius = points[0], math.dist(*points)
        points = [[x - radius, y - radius], [x + radius, y + radius]]
    return {**shape, "shape_type": "rectangle", "points": points}
