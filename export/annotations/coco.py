"""COCO: one JSON file for all the photos."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from supervision.dataset.formats.coco import (
    classes_to_coco_categories,
    coco_annotations_to_detections,
    detections_to_coco_annotations,
)

from export.annotations.boxed import BoxedPhoto, NamedBox, Record
from export.annotations.detections import detections_of, named_boxes
from export.annotations.shapes import rectangle

FILE_NAME = "annotations.json"
MACHINE_MARK = "machine_labelled"


def is_coco(document: Any) -> bool:
    return isinstance(document, dict) and {"images", "categories"} <= document.keys()


def read_coco(file: Path, document: dict[str, Any]) -> list[Record]:
    given = {int(each["id"]): each["name"] for each in document["categories"]}
    names = {number: str(name) for number, name in sorted(given.items()) if name not in (None, "")}
    by_image = defaultdict(list)
    for annotation in document.get("annotations", []):
        if int(annotation["category_id"]) in given.keys() - names:
            raise ValueError(f"category {annotation['category_id']} has no name")
        by_image[str(annotation["image_id"])].append(_as_drawn(annotation))
    numbers = [str(image["id"]) for image in document["images"]]
    if len(set(numbers)) < len(numbers):
        raise ValueError("two of its images have the same id")
    if strays := sorted(by_image.keys() - numbers):
        raise ValueError(f"it has boxes for image {strays[0]}, which it does not list")
    classes = list(names.values())
    return [
        Record(
            file,
            file.parent / PureWindowsPath(image["file_name"]).as_posix(),
            named_boxes(
                coco_annotations_to_detections(by_image[number], (0, 0), with_masks=False),
                names,
                [*map(_polygon, by_image[number])],
            ),
            "COCO",
            (float(image.get("width") or 0), float(image.get("height") or 0)),
            by_machine=bool(image.get(MACHINE_MARK)),
            classes=classes,
        )
        for number, image in zip(numbers, document["images"], strict=True)
    ]


def _as_drawn(annotation: dict[str, Any]) -> dict[str, Any]:
    """CVAT, known by its attributes, calls every brush mask a crowd, and gives a box's angle apart."""
    attributes, parts = annotation.get("attributes"), annotation.get("segmentation")
    if not isinstance(attributes, dict):
        return annotation
    if isinstance(parts, dict):
        return annotation | {"iscrowd": 0}
    if parts or not attributes.get("rotation"):
        return annotation
    left, top, width, height = map(float, annotation["bbox"])
    corners = rectangle([left, top, left + width, top + height], float(attributes["rotation"]))
    return annotation | {"bbox": [*corners.min(axis=0), *np.ptp(corners, axis=0)]}


def _polygon(annotation: dict[str, Any]) -> list[float]:
    """All its parts together. A mask of run lengths is left as its box."""
    parts = annotation.get("segmentation")
    return np.hstack(parts).tolist() if parts and isinstance(parts, list) else []


def coco_document(photos: Iterable[BoxedPhoto], classes: Sequence[str]) -> dict[str, Any]:
    """Images and categories are numbered from 1, in order."""
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for number, each in enumerate(photos, 1):
        width, height = each.size_wh
        images.append({"id": number, "file_name": each.photo.name, "width": width, "height": height})
        if each.by_machine:
            images[-1][MACHINE_MARK] = True
        boxes = detections_of(each, classes, with_crowds=True)
        entries = detections_to_coco_annotations(boxes, number, len(annotations) + 1)[0]
        annotations += [entry | _segmentation(box) for entry, box in zip(entries, each.boxes, strict=True)]
    categories = classes_to_coco_categories(list(classes))
    return {
        "info": {},
        "licenses": [],
        "categories": categories,
        "images": images,
        "annotations": annotations,
    }


def _segmentation(box: NamedBox) -> dict[str, Any]:
    if not box.outline:
        return {}
    low, high = np.reshape(box.xyxy, (2, 2))
    return {"segmentation": [(low + box.outline * (high - low)).round(1).ravel().tolist()]}


def coco_files(photos: Iterable[BoxedPhoto], classes: Sequence[str]) -> Iterator[tuple[str, str]]:
    yield FILE_NAME, json.dumps(coco_document(photos, classes))
