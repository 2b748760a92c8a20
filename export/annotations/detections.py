"""To and from supervision, which parses and prints the formats."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike
from supervision import Detections

from export.annotations.boxed import BoxedPhoto, NamedBox, outline_in_box


def named_boxes(
    detections: Detections, names: Mapping[int, str], polygons: Sequence[ArrayLike]
) -> list[NamedBox]:
    """`polygons` has the points of each box's outline, or none."""
    numbers = [] if detections.class_id is None else detections.class_id.tolist()
    if unlisted := sorted(set(numbers) - set(names)):
        raise ValueError(f"class {unlisted[0]} is not among the {len(names)} in the list of classes")
    crowds = detections.data.get("iscrowd", [False] * len(numbers))
    return [
        NamedBox(names[number], tuple(xyxy), bool(crowd), outline_in_box(points))
        for number, xyxy, crowd, points in zip(
            numbers, detections.xyxy.tolist(), crowds, polygons, strict=True
        )
    ]


def detections_of(boxed: BoxedPhoto, classes: Sequence[str], with_crowds: bool = False) -> Detections:
    boxes = [box for box in boxed.boxes if with_crowds or not box.crowd]
    return Detections(
        np.array([box.xyxy for box in boxes], np.float64).reshape(-1, 4),
        class_id=np.array([classes.index(box.name) for box in boxes], int),
        data={"iscrowd": np.array([box.crowd for box in boxes], int)},
    )
