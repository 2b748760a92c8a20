"""YOLO: a text file for each photo, with classes by number and a list of their names nearby."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml
from supervision.dataset.formats.yolo import detections_to_yolo_annotations, yolo_annotations_to_detections

from edge.errors import FileError
from export.annotations.boxed import BoxedPhoto, Record
from export.annotations.description import Description, description_in
from export.annotations.detections import detections_of, named_boxes

CLASS_LISTS = ("classes.txt", "obj.names", "classes.names", "_darknet.labels", "labels.txt")
MACHINE_LIST = "machine-labelled.txt"  # beside the class list, since a label file has no room for a mark
LEVELS_UP = 3  # from train/labels/farm/ to the folder that holds data.yaml


@dataclass(frozen=True)
class Legend:
    """What the label files of one folder share."""

    names: dict[int, str]
    by_machine: frozenset[str] = frozenset()
    keypoints: bool = False


def find_legend(folder: Path, given: Description | None) -> Legend:
    """Unless one is `given`, the nearest list wins: each split may have its classes in another order."""
    for near in [folder.absolute(), *folder.absolute().parents][: LEVELS_UP + 1]:
        described = given if given and given.names else description_in(near)
        if names := described.names if described else _listed_names(near):
            marks = (described.file.parent if described else near) / MACHINE_LIST
            by_machine = frozenset(read_lines(marks) if marks.is_file() else ())
            return Legend(names, by_machine, bool(described and "kpt_shape" in described.fields))
    return Legend({})


def _listed_names(folder: Path) -> dict[int, str]:
    """A blank line takes a number too."""
    lines = next((read_lines(folder / name) for name in CLASS_LISTS if (folder / name).is_file()), [])
    return {number: name for number, name in enumerate(lines) if name}


def read_lines(file: Path) -> list[str]:
    try:
        return [line.strip() for line in file.read_text(encoding="utf-8-sig").split("\n")]
    except UnicodeDecodeError as error:
        raise FileError(file, "it is not UTF-8 text; save it again as UTF-8") from error


def _polygon(line: str) -> list[float]:
    numbers = [float(word) for word in line.split()[1:]]
    return numbers[: len(numbers) // 2 * 2]  # an odd one at the end is a confidence


def _has_visibility_flags(line: str) -> bool:
    """Keypoints as x, y and 0, 1 or 2, which no polygon's corners look like."""
    extra = [float(word) for word in line.split()[5:]]
    return len(extra) % 3 == 0 and {2.0} <= {*extra[2::3]} <= {0, 1, 2}


def read_yolo(file: Path, lines: Sequence[str], legend: Legend) -> Record:
    if lines and not legend.names:
        raise FileError(
            file.parent, "nothing names the classes of these YOLO labels; add data.yaml or classes.txt"
        )
    if legend.keypoints or any(map(_has_visibility_flags, lines)):
        lines = [" ".join(line.split()[:5]) for line in lines]
    detections = yolo_annotations_to_detections(list(lines), (1, 1), with_masks=False)
    if (np.abs(detections.xyxy) > 3).any():
        raise ValueError("its boxes are in pixels, and YOLO's are fractions of the photo")
    return Record(
        file,
        file,
        named_boxes(detections, legend.names, [*map(_polygon, lines)]),
        "YOLO",
        fractions=True,
        by_machine=file.stem in legend.by_machine,
        classes=list(legend.names.values()),
    )


def yolo_files(photos: Iterable[BoxedPhoto], classes: Sequence[str]) -> Iterator[tuple[str, str]]:
    by_machine = []
    for each in photos:
        lines = detections_to_yolo_annotations(detections_of(each, classes), each.size_wh[::-1])
        yield f"labels/{each.photo.stem}.txt", "".join(f"{line}\n" for line in lines)
        by_machine += [f"{each.photo.stem}\n"] * each.by_machine
    yield MACHINE_LIST, "".join(by_machine)
    yield "data.yaml", yaml.safe_dump({"train": "images", "names": list(classes)}, allow_unicode=True)
