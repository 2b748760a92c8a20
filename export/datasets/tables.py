"""Which columns of a table are readings and which is the target, and its rows as samples."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from edge.errors import FileError
from edge.tables.numbers import is_missing
from edge.tables.photo_rows import PhotoRows
from edge.tables.table import Table
from export.datasets.dataset import Layout, Sample, some

MOST_CODES = 10  # a target of so few whole numbers is a set of classes, such as ripeness 1 to 7
MAX_READINGS = 5000
_NUMBERING = re.compile(r"(?i:(^|[\W_])(id|no|nr|index|row|#)\.?$)|[a-z]I[Dd]$")
_USUAL_TARGETS = ("class", "label", "target")


@dataclass(frozen=True)
class Columns:
    sensors: list[str]
    target: str | None  # None: the photos' folders give the classes
    numeric: bool


def choose_columns(table: Table, layout: Layout, photos: Sequence[Sample], notes: list[str]) -> Columns:
    """Every column of numbers is a reading, unless it has another job or only numbers the rows."""
    taken = {table.column(name) for name in layout.ignore}
    if photos:
        taken.add(_rows_of(table, photos).column)
    elif layout.group:
        taken.add(table.column(layout.group))
    free = [name for name in table.columns if name not in taken and name != _group_column(table, layout)]
    words = [name for name in free if not table.holds_numbers(name)]
    target = table.column(layout.target) if layout.target else None if photos else _target(table, free, words)
    numbers = [name for name in free if name not in words and name != target]
    numbering = [name for name in numbers if _numbers_the_rows(table, name)]
    sensors = sorted((name for name in numbers if name not in numbering), key=str.casefold)
    if not sensors and not (photos and target):
        raise FileError(
            table.path, "it has no column of readings; if it labels photos, give their folder and --sensors"
        )
    if len(sensors) > MAX_READINGS:
        raise FileError(table.path, f"it has over {MAX_READINGS} columns; give a row for each fruit")
    if unused := [name for name in words if name != target] + numbering:
        notes.append(f"Columns of {table.path.name} that hold no readings were not used: {some(unused, 8)}.")
    numeric = bool(target) and not layout.order and _is_quantity(table, target or "")
    return Columns(sensors, target, numeric)


def read_rows(
    table: Table, columns: Columns, layout: Layout, photos: Sequence[Sample], notes: list[str]
) -> list[Sample]:
    """`photos` with their readings or, if there are none, a sample for each row."""
    readings = np.array([table.numbers(name) for name in columns.sensors]).reshape(-1, len(table.lines)).T
    gaps = {name: np.isnan(column) for name, column in zip(columns.sensors, readings.T, strict=True)}
    labels: Sequence[str | float] = ()
    if columns.target:
        labels, gaps[columns.target] = _labels(table, columns.target, columns.numeric)
    groups: Sequence[str | None] = [None] * len(table.lines)
    if group := _group_column(table, layout):
        groups = [text.casefold() for text in table.texts(group)]
        gaps[group] = np.array([not text for text in groups])

    if photos:
        find = _rows_of(table, photos).row_of
        rows = [(find(sample.photo), sample) for sample in photos if sample.photo]
    else:
        rows = [(row, Sample(table.path, f"row {line}", "")) for row, line in enumerate(table.lines)]
    gapped = np.any(list(gaps.values()), axis=0)
    lost = [str(table.lines[row]) for row, _ in rows if gapped[row]]
    if 2 * len(lost) >= len(rows):
        worst = max(gaps, key=lambda name: gaps[name].sum())
        raise FileError(table.path, f'column "{worst}" is empty in too many rows; fill it in, or --ignore it')
    if lost:
        notes.append(f"Left out, since they have an empty cell: rows {some(lost, 8)} of {table.path.name}.")
    return [
        replace(
            sample,
            label=labels[row] if labels else sample.label,
            readings=tuple(readings[row].tolist()),
            group=groups[row],
        )
        for row, sample in rows
        if not gapped[row]
    ]


def _rows_of(table: Table, photos: Sequence[Sample]) -> PhotoRows:
    return PhotoRows(table, [sample.photo for sample in photos if sample.photo])


def _group_column(table: Table, layout: Layout) -> str | None:
    return next((name for name in table.columns if name.casefold() == (layout.group or "").casefold()), None)


def _target(table: Table, free: list[str], words: list[str]) -> str:
    usual = [name for name in free if name.casefold() in _USUAL_TARGETS]
    repeating = [name for name in words if 1 < len(set(table.texts(name))) < len(table.lines)]
    candidates = usual or repeating
    if len(candidates) != 1:
        raise FileError(
            table.path, f"say which column to predict, with --target: {some(candidates or free, 20)}"
        )
    return candidates[0]


def _labels(table: Table, name: str, numeric: bool) -> tuple[Sequence[str | float], np.ndarray]:
    """Each row's label, and whether it lacks one."""
    if numeric:
        values = table.numbers(name)
        return values.tolist(), np.isnan(values)
    texts = [re.sub(r"^(\d+)[.,]0$", r"\1", text) for text in table.texts(name)]
    return texts, np.array([is_missing(text) for text in texts])


def _is_quantity(table: Table, name: str) -> bool:
    if not table.holds_numbers(name):
        return False
    values = np.unique(table.numbers(name))
    values = values[~np.isnan(values)]
    return len(values) > MOST_CODES or bool((values % 1).any())


def _numbers_the_rows(table: Table, name: str) -> bool:
    """In a table that is sorted by class, a serial number would give every answer away."""
    values = table.numbers(name)
    counts_up = (np.diff(values) == 1).sum() > 0.8 * (len(values) - 1) and len(set(values)) == len(values)
    return bool(counts_up or (_NUMBERING.search(name) and (values % 1 == 0).all() and values.max() > 1))
