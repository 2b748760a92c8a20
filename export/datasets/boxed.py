"""Each boxed fruit as a sample for a grader."""

import math
from pathlib import Path

import numpy as np

from edge.errors import FileError
from edge.fruit import Box
from edge.vision.finder import Find
from edge.vision.outlines import OVAL, mask_of, reaches_of
from export.annotations.boxed import BoxedPhoto, NamedBox
from export.annotations.reading import Annotations
from export.datasets.dataset import Sample


def fruit_in(source: Path, boxed: BoxedPhoto, group: str) -> list[Sample]:
    name = boxed.photo.name
    return [
        Sample(source, f"{name} #{number}", box.name, boxed.photo, group=group, find=find_of(box), boxed=True)
        for number, box in enumerate(boxed.boxes, 1)
        if not box.crowd
    ]


def fruit_to_score(source: Path) -> list[Sample]:
    """A model's own labels would flatter it."""
    photos = [each for each in Annotations(source).for_scoring().photos if not each.by_machine]
    if samples := [fruit for each in photos for fruit in fruit_in(source, each, str(each.photo))]:
        return samples
    raise FileError(source, "it has no boxes that a person drew; give photos that have some")


def find_of(box: NamedBox) -> Find:
    left, top, right, bottom = box.xyxy
    corners = Box(math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom))
    return Find(corners, mask_of(reaches_of(np.array(box.outline))) if box.outline else OVAL)
