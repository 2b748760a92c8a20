"""YOLO: a text file for each photo, with classes by number and a list of their names nearby."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from supervision.dataset.formats.yolo import detections_to_yolo_annotations, yolo_annotations_to_detections

from edge.errors import FileError
from export.annotations.boxed import BoxedPhoto, Record
from export.annotations.detections import detections_of, named_boxes

CLASS_LISTS = ("classes.txt", "obj.names", "classes.names", "_darknet.labels", "labels.txt")
MACHINE_LIST = "machine-labelled.txt"  # beside the class list, since a label file has no room for a mark
LEVELS_UP = 3  # from train/labels/farm/ to the folder that holds data.yaml


@dataclass(frozen=True)
class Legend:
    """What the label files of one folder share."""

    names: dict[int, str]
    by_machine: frozenset[str]


def read_description(folder: Path) -> dict[str, Any]:
    """The data.yaml in `folder`, under any name. Every value stays text, so a class may be called "no"."""
    for file in sorted(folder.glob("[!.]*.y*ml"), key=lambda file: (file.stem != "data", file)):
        try:
            fields = yaml.load(file.read_bytes(), yaml.BaseLoader)
        except yaml.YAMLError as error:
            raise FileError(
                file, f"it is not YAML ({' '.join(str(error).split())[:120]}); correct it"
            ) from error
        if isinstance(fields, dict) and "names" in fields:
            return fields
    return {}


def find_legend(folder: Path) -> Legend:
    """The nearest list wins: each split may have been labelled with its classes in another order."""
    for near in [folder.absolute(), *folder.absolute().parents][: LEVELS_UP + 1]:
        if names := _class_names(near):
            marks = near / MACHINE_LIST
            return Legend(names, frozenset(read_lines(marks) if marks.is_file() else ()))
    raise FileError(folder, "nothing names the classes of these YOLO labels; add data.yaml or classes.txt")


def _class_names(folder: Path) -> dict[int, str]:
    names = read_description(folder).get("names")
    if names is None:
        lists = (folder / name for name in CLASS_LISTS)
        names = next((read_lines(file) for file in lists if file.is_file()), [])
    pairs = list(names.items() if isinstance(names, dict) else enumerate(names))
    if isinstance(names, str) or not all(str(n).isdecimal() and isinstance(name, str) for n, name in pairs):
        raise FileError(folder, "`names` in its data.yaml is not a list; write it as names: [unripe, ripe]")
    return dict(sorted((int(number), name) for number, name in pairs))


def read_lines(file: Path) -> list[str]:
    try:
        return [line.strip() for line in file.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    except UnicodeDecodeError as error:
        raise FileError(file, "it is not UTF-8 text; save it again as UTF-8") from error


def _polygon(line: str) -> list[float]:
    numbers = [float(word) for word in line.split()[1:]]
    return numbers[: len(numbers) // 2 * 2]  # an odd one at the end is a confidence


def read_yolo(file: Path, legend: Legend) -> Record:
    lines = [line for line in read_lines(file) if not line.startswith("#")]
    detections = yolo_annotations_to_detections(lines, (1, 1), with_masks=False)
    if (np.abs(detections.xyxy) > 3).any():
        raise ValueError("its boxes are in pixels, and YOLO's are fractions of the photo")
    return Record(
        file,
        file,
        named_boxes(detections, legend.names, [*map(_polygon, lines)]),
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
