"""Tables that lie among photos and give each its class, such as labels.csv or Roboflow's _classes.csv."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge.errors import FileError
from edge.tables.cells import SUFFIXES as TABLE_SUFFIXES
from edge.tables.photo_rows import PhotoRows
from edge.tables.table import Table
from edge.vision.photos import SUFFIXES, list_photos
from export.datasets.counters import counters
from export.datasets.dataset import Layout
from export.datasets.tables import USUAL_TARGETS, choose_target, group_column, is_quantity, labels_in
from export.splits import split_named, split_of

_TICKS, _BLANKS = {"1", "1.0", "true", "x"}, {"0", "0.0", "false", ""}
_OF_A_BOX = {"xmin", "x_min", "x1", "bbox", "bbox_x"}


@dataclass(frozen=True)
class Listed:
    """What a table says of one photo."""

    table: Path
    label: str | float
    split: str
    group: str | None


def tables_in(folder: Path) -> list[Path]:
    """Text files among photos are notes, and a competition's sample submission holds made-up labels."""
    return [file for file in list_photos(folder, TABLE_SUFFIXES - {".txt"}) if "submission" not in file.name]


def only_labels_photos(table: Table) -> bool:
    """As against a table of readings, which may name photos too."""
    if not any(Path(table.texts(name)[0]).suffix.lower() in SUFFIXES for name in table.columns):
        return False
    numbers = [name for name in table.columns if table.holds_numbers(name)]
    numbers = [name for name in numbers if name.casefold() not in USUAL_TARGETS]
    readings = {*numbers} - {*counters({name: table.numbers(name) for name in numbers})}
    return not readings or (not names_classes(table) and readings == {*_ticked_columns(table, numbers)})


def names_classes(table: Table) -> bool:
    return any(name.casefold() in USUAL_TARGETS for name in table.columns)


def listed_in(table: Table, photos: Sequence[Path], layout: Layout, notes: list[str]) -> dict[Path, Listed]:
    """Those of the photos to which it gives one label."""
    # train/ and test/ may each have a 1.jpg, so a table speaks first for those in its folder and its split.
    here, split = table.path.parent, split_named(table.path.stem)
    near = [photo for photo in photos if photo.is_relative_to(here)]
    photos = (
        [each for each in near if split and split_of(each.parent.relative_to(here).parts) == split]
        or near
        or photos
    )
    try:
        rows = PhotoRows(table, photos)
    except FileError:  # no column names them
        return {}
    if _OF_A_BOX & {name.casefold() for name in table.columns}:
        raise FileError(table.path, "it lists boxes, which are not read from tables; export as COCO or YOLO")
    group = group_column(table, layout)
    splits = next((name for name in table.columns if all(map(split_named, set(table.texts(name))))), None)
    taken = {rows.column, group, splits}
    labels = _labels(table, [name for name in table.columns if name not in taken], layout, notes)
    parts = [*map(split_named, table.texts(splits))] if splits else [split] * len(labels)
    groups = [text.casefold() or None for text in table.texts(group)] if group else [None] * len(labels)
    found = {photo: rows.row_of(photo) for photo in photos if rows.names(photo)}
    if lost := [str(table.lines[row]) for row in sorted({*range(len(labels))} - {*found.values()})]:
        notes.append(
            f"{table.path}: left out {len(lost)} rows whose photos are missing, such as row {lost[0]}."
        )
    return {
        photo: Listed(table.path, label, parts[row], groups[row])
        for photo, row in found.items()
        if (label := labels[row]) is not None
    }


def _labels(table: Table, free: list[str], layout: Layout, notes: list[str]) -> list[str | float | None]:
    """None for a row with no label, or with several."""
    if not free:
        return [None] * len(table.lines)
    ticked = [] if layout.target or names_classes(table) else _ticked_columns(table, free)
    ticks = np.array([[text.casefold() in _TICKS for text in table.texts(name)] for name in ticked]).T
    if len(ticked) > 1 and (len(ticked) == len(free) or (ticks.sum(axis=1) == 1).mean() > 0.9):
        # Roboflow gives photos that nobody labelled a column of their own.
        names = [None if name == "Unlabeled" else name for name in ticked]
        return [names[row.argmax()] if row.sum() == 1 else None for row in ticks]
    target = table.column(layout.target or (free[0] if len(free) == 1 else choose_target(table, free)))
    numeric = not layout.order and is_quantity(table, target, notes)
    if numeric and not layout.target:
        raise FileError(table.path, f'"{target}" holds a quantity; to predict it, give it as --target')
    labels, missing = labels_in(table, target, numeric)
    return [None if gap else label for label, gap in zip(labels, missing, strict=True)]


def _ticked_columns(table: Table, names: Sequence[str]) -> list[str]:
    return [name for name in names if {*map(str.casefold, table.texts(name))} <= _TICKS | _BLANKS]
