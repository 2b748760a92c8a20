"""Which columns of a table are readings and which is the target, and its rows as samples."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from edge.errors import FileError
from edge.tables.numbers import is_missing
from edge.tables.photo_rows import PhotoRows
from edge.tables.table import Table
from export.datasets.counters import counters
from export.datasets.dataset import Layout, Sample, some
from export.datasets.repeats import find_repeats

MOST_CODES = 10  # so few whole numbers may be a set of classes, such as ripeness 1 to 7
MAX_READINGS = 5000
_DATE = re.compile(r"\d+[-/.]\w+[-/.]\d+|\d+:\d\d")
USUAL_TARGETS = ("class", "label", "target")


@dataclass(frozen=True)
class Columns:
    sensors: list[str]
    target: str | None  # None: the photos' folders give the classes
    numeric: bool


def choose_columns(table: Table, layout: Layout, photos: Sequence[Sample], notes: list[str]) -> Columns:
    """Every column of numbers is a reading, unless it has another job or only counts or times the rows."""
    taken = {group_column(table, layout)}
    if photos:
        taken.add(rows_of(table, photos).column)
    elif layout.group:
        taken.add(table.column(layout.group))
    ignored, kept = ({*map(table.column, names)} for names in (layout.ignore, layout.keep))
    free = [name for name in table.columns if name not in taken | ignored]
    words = [name for name in free if not table.holds_numbers(name)]
    target = table.column(layout.target) if layout.target else None
    if not target and not (photos and all(each.label for each in photos)):
        target = choose_target(table, free)
    numbers = [name for name in free if name not in words and name != target]
    counting = counters({name: table.numbers(name) for name in numbers if name not in kept})
    sensors = sorted((name for name in numbers if name not in counting), key=str.casefold)
    if not sensors and not (photos and target):
        way_out = (
            f"if {some(counting)} is one, give it as --keep"
            if counting
            else "if it labels photos, give their folder and --sensors"
        )
        raise FileError(table.path, f"it has no column of readings; {way_out}")
    if len(sensors) > MAX_READINGS:
        raise FileError(table.path, f"it has over {MAX_READINGS} columns; give a row for each fruit")
    if words := [name for name in words if name != target]:
        notes.append(f"Columns of {table.path.name} that hold no readings were not used: {some(words, 8)}.")
    if counting:
        notes.append(
            f"Columns of {table.path.name} that only count or date the rows were not used: "
            f"{some(counting, 8)}. If one is a reading, give it as --keep."
        )
    numeric = bool(target) and not layout.order and is_quantity(table, target or "", notes)
    return Columns(sensors, target, numeric)


def read_rows(
    table: Table, columns: Columns, layout: Layout, photos: Sequence[Sample], notes: list[str]
) -> tuple[list[int], list[Sample]]:
    """The rows that are whole, and a sample for each: its photo with the readings, if there are `photos`."""
    readings = np.array([table.numbers(name) for name in columns.sensors]).reshape(-1, len(table.lines)).T
    gaps = {name: np.isnan(column) for name, column in zip(columns.sensors, readings.T, strict=True)}
    labels: Sequence[str | float] = ()
    if columns.target:
        labels, gaps[columns.target] = labels_in(table, columns.target, columns.numeric)
    notes += _remarks(
        table, [*columns.sensors, *([columns.target] if columns.target and columns.numeric else [])]
    )
    groups: Sequence[str | None] = [None] * len(table.lines)
    if group := group_column(table, layout):
        groups = [text.casefold() for text in table.texts(group)]
        gaps[group] = np.array([not text for text in groups])

    if photos:
        find = rows_of(table, photos).row_of
        rows = [(find(sample.photo), sample) for sample in photos if sample.photo]
    else:
        rows = [(row, Sample(table.path, f"row {line}", "")) for row, line in enumerate(table.lines)]
    gapped = np.any(list(gaps.values()), axis=0)
    lost = [str(table.lines[row]) for row, _ in rows if gapped[row]]
    if 2 * len(lost) >= len(rows):
        worst = max(gaps, key=lambda name: gaps[name].sum())
        raise FileError(
            table.path, f'column "{worst}" is empty or missing in too many rows; fill it in, or --ignore it'
        )
    if lost:
        notes.append(f"Left out {len(lost)} with a missing value: rows {some(lost, 8)} of {table.path.name}.")
    rows = [(row, sample) for row, sample in rows if not gapped[row]]
    return [row for row, _ in rows], [
        replace(
            sample,
            label=labels[row] if labels else sample.label,
            readings=tuple(readings[row].tolist()),
            group=groups[row],
        )
        for row, sample in rows
    ]


def with_repeats(
    table: Table, columns: Columns, rows: Sequence[int], samples: list[Sample], notes: list[str]
) -> tuple[list[Sample], str]:
    """The samples, with a group for each fruit that was read more than once, and how that was told."""
    used = {table.column(name) for name in (*columns.sensors, columns.target) if name}
    cells = {
        name: table.texts(name) for name in table.columns if name not in used and _may_name_fruit(table, name)
    }
    repeats = find_repeats(
        np.array([sample.readings for sample in samples]),
        np.array([sample.label for sample in samples]),
        {name: [texts[row].casefold() for row in rows] for name, texts in cells.items()},
    )
    if repeats is None:
        return samples, ""
    readings = np.bincount(repeats.fruit)
    notes.append(
        f"By {repeats.told_by}, the {len(samples)} rows of {table.path.name} are of {len(readings)} fruit."
    )
    return [
        replace(sample, group=f"fruit {fruit} of {table.path}") if readings[fruit] > 1 else sample
        for sample, fruit in zip(samples, repeats.fruit, strict=True)
    ], repeats.told_by


def _remarks(table: Table, numeric: Sequence[str]) -> list[str]:
    """On what was not taken as it was written."""
    name, remarks = table.path.name, []
    if summaries := [*map(str, table.summaries)]:
        remarks.append(f"Left out {len(summaries)} that sum up others: rows {some(summaries, 8)} of {name}.")
    if units := [f"{column} ({unit})" for column in numeric if (unit := table.unit(column))]:
        remarks.append(f"Read as numbers, without the unit in their cells: {some(units, 8)}.")
    if codes := [f"{code:g} in {column}" for column in numeric for code in table.stand_ins(column)]:
        remarks.append(f"Taken as missing values in {name}: {some(codes, 8)}.")
    return remarks


def rows_of(table: Table, photos: Sequence[Sample]) -> PhotoRows:
    return PhotoRows(table, [sample.photo for sample in photos if sample.photo])


def group_column(table: Table, layout: Layout) -> str | None:
    return next((name for name in table.columns if name.casefold() == (layout.group or "").casefold()), None)


def choose_target(table: Table, free: Sequence[str]) -> str:
    usual = [name for name in free if name.casefold() in USUAL_TARGETS]
    repeating = [name for name in free if 1 < len(set(table.texts(name))) < len(table.lines)]
    words = [
        name for name in repeating if not table.holds_numbers(name) and not _DATE.match(table.texts(name)[0])
    ]
    # Beside the classes, a column with a word for every few rows names the fruit.
    few = [name for name in words if len(set(table.texts(name))) <= MOST_CODES]
    candidates = usual or few or words or [name for name in repeating if table.unit(name)]
    if len(candidates) != 1:
        raise FileError(
            table.path, f"say which column to predict, with --target: {some(candidates or [*free], 20)}"
        )
    return candidates[0]


def labels_in(table: Table, name: str, numeric: bool) -> tuple[Sequence[str | float], np.ndarray]:
    """Each row's label, and whether it lacks one."""
    if numeric:
        values = table.numbers(name)
        return values.tolist(), np.isnan(values)
    texts = [re.sub(r"^(\d+)[.,]0$", r"\1", text) for text in table.texts(name)]
    return texts, np.array([is_missing(text) for text in texts])


def is_quantity(table: Table, name: str, notes: list[str]) -> bool:
    """Classes are numbered from near 0, so that Brix from 8 to 15 is a quantity though it has few values."""
    if not table.holds_numbers(name):
        return False
    values = np.unique(table.numbers(name))
    values = values[~np.isnan(values)]
    if len(values) > MOST_CODES or (values % 1).any():
        return True
    if len(values) < 3 or name.casefold() in USUAL_TARGETS:
        return False
    quantity = len(values) >= MOST_CODES / 2 and values[0] > 3
    order = ",".join(f"{value:g}" for value in values)
    taken = "a quantity. For classes" if quantity else "classes in no order. If they are"
    notes.append(f'The whole numbers in "{name}" were taken as {taken} along a scale, give --order {order}.')
    return quantity


def _may_name_fruit(table: Table, name: str) -> bool:
    try:
        return not table.holds_numbers(name) or bool(counters({name: table.numbers(name)}))
    except FileError:  # which may be why it is not used
        return False
