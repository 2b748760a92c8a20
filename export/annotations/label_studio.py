"""Label Studio's JSON and JSON-MIN: a task for each photo, with shapes in percent of its sides."""

from collections import defaultdict
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import unquote

import numpy as np

from edge.vision.photos import SUFFIXES
from export.annotations.boxed import Record
from export.annotations.shapes import box_around, ellipse, rectangle

Fields = dict[str, Any]


def is_label_studio(document: Any) -> bool:
    tasks = _tasks(document)
    return bool(tasks) and all(
        isinstance(task, dict) and {"id", "data"} & task.keys() and _photo_of(task) for task in tasks
    )


def read_label_studio(file: Path, document: Any) -> list[Record]:
    """A task that was skipped, or that only a model has answered, says nothing of its photo."""
    latest = {
        _photo_of(task): regions for task in _tasks(document) if (regions := _regions(task)) is not None
    }
    return [_record(file, photo, regions) for photo, regions in latest.items()]


def _tasks(document: Any) -> list[Any]:
    return document if isinstance(document, list) else [document]


def _photo_of(task: Fields) -> str:
    """An upload's address, a bucket's, or /data/local-files/?d=folder/photo.jpg."""
    fields = task["data"] if isinstance(task.get("data"), dict) else task
    addresses = (each for each in fields.values() if isinstance(each, str))
    paths = (PureWindowsPath(unquote(each.split("?d=")[-1].split("?")[0])) for each in addresses)
    return next(
        ("/".join(path.parts[bool(path.anchor) :][-2:]) for path in paths if path.suffix.lower() in SUFFIXES),
        "",
    )


def _regions(task: Fields) -> list[Fields] | None:
    if not isinstance(task.get("data"), dict):  # JSON-MIN, which has each tool's shapes under its name
        shapes = [each for field in task.values() if isinstance(field, list) for each in field]
        return [each for each in shapes if isinstance(each, dict)] or None
    done = [
        each
        for each in task.get("annotations") or task.get("completions") or []
        if not each.get("was_cancelled")
    ]
    if not done:
        return None
    chosen = max(
        reversed(done), key=lambda each: (bool(each.get("ground_truth")), each.get("updated_at") or "")
    )
    regions: dict[Any, Fields] = defaultdict(dict)
    for place, result in enumerate(chosen["result"]):  # a shape and its label may be two results of one id
        if "value" in result:
            regions[result.get("id", place)] |= result | result["value"]
    return list(regions.values())


def _record(file: Path, photo: str, regions: list[Fields]) -> Record:
    sizes = (
        (float(each["original_width"]), float(each["original_height"]))
        for each in regions
        if "original_width" in each
    )
    size = next(sizes, None)
    boxes = []
    for region in regions:
        if (points := _points(region, np.array(size or (1, 1)) / 100)) is not None:
            names = next((names for key, names in region.items() if key.endswith("labels") and names), [""])
            if len(names) > 1:
                raise ValueError(f"a shape on {photo} has {len(names)} labels, and a fruit has one class")
            boxes.append(box_around(str(names[0]), points))
    return Record(
        file,
        file.parent / photo,
        boxes,
        "Label Studio JSON",
        size,
        fractions=size is None,
        other_shapes=len(regions) - len(boxes),
        whole=not any("rle" in region for region in regions),
    )


def _points(region: Fields, percent: np.ndarray) -> np.ndarray | None:
    if "points" in region:
        return np.array(region["points"], float) * percent
    if not {"radiusX", "height"} & region.keys():
        return None

    def pixels(across: str, down: str) -> np.ndarray:
        return percent * (float(region[across]), float(region[down]))

    start, degrees = pixels("x", "y"), float(region.get("rotation") or 0)
    if "radiusX" in region:
        return ellipse(start, pixels("radiusX", "radiusY"), degrees)
    return rectangle([*start, *start + pixels("width", "height")], degrees, pivot=start)
