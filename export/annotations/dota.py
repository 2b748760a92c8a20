"""DOTA's oriented boxes: a text file for each photo, with four corners in pixels and a class on each line."""

import re
from collections.abc import Sequence
from pathlib import Path

from export.annotations.boxed import Record
from export.annotations.shapes import box_around

_HEADER = ("imagesource:", "gsd:")
_LINE = re.compile(r"((?:[-+]?[\d.]+\s+){8})([^\d\s.+-].*?)(?:\s+[012])?")


def is_dota(lines: Sequence[str]) -> bool:
    return bool(lines) and (lines[0].startswith(_HEADER) or bool(_LINE.fullmatch(lines[0])))


def read_dota(file: Path, lines: Sequence[str]) -> Record:
    boxes = []
    for line in lines:
        if match := _LINE.fullmatch(line):
            boxes.append(box_around(match[2], [*map(float, match[1].split())]))
        elif not line.startswith(_HEADER):
            raise ValueError(f'"{line:.40}" is not four corners and a class')
    return Record(file, file, boxes, "oriented boxes")
