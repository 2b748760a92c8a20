"""A table with named columns, found among whatever title, notes and gaps surround it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from statistics import median_high

import numpy as np

from edge.errors import FileError, suggest
from edge.tables.cells import Cell, read_cells
from edge.tables.numbers import decimal_marks, is_missing, meanings, stand_ins, without_unit
from edge.tables.summaries import summary_rows

LARGEST = 1e18  # whose square a model's 32-bit numbers still hold


@dataclass(frozen=True)
class Table:
    path: Path
    columns: dict[str, Sequence[Cell]]
    lines: list[int]  # each row's number in a spreadsheet
    separator: str
    summaries: list[int]  # the numbers of rows that only sum up others, and are not among the rows
    _numbers: dict[str, np.ndarray] = field(default_factory=dict)

    def column(self, name: str) -> str:
        """The header's own spelling of `name`."""
        for spelling in self.columns:
            if spelling.casefold() == name.casefold():
                return spelling
        raise FileError(self.path, f'it has no column "{name}"; {suggest(name, self.columns)}')

    def texts(self, name: str) -> list[str]:
        return [_text(cell) for cell in self.columns[self.column(name)]]

    def holds_numbers(self, name: str) -> bool:
        cells = self.columns[self.column(name)]
        given, unit = without_unit([cell for cell in cells[:: len(cells) // 500 + 1] if not is_missing(cell)])
        return (3 if unit else 2) * sum(bool(meanings(cell)) for cell in given) > len(given)

    def unit(self, name: str) -> str:
        """What follows the number in each cell, if anything does."""
        return without_unit(self.columns[self.column(name)])[1]

    def numbers(self, name: str) -> np.ndarray:
        """NaN where a cell is empty, or holds a stand-in such as -999."""
        values = self._as_written(name)
        return np.where(np.isin(values, stand_ins(values)), np.nan, values)

    def stand_ins(self, name: str) -> list[float]:
        return stand_ins(self._as_written(name))

    def _as_written(self, name: str) -> np.ndarray:
        if name not in self._numbers:
            self._numbers[name] = self._parse(name)
        return self._numbers[name]

    def _parse(self, name: str) -> np.ndarray:
        cells, unit = without_unit(self.columns[self.column(name)])
        found = [meanings(cell) for cell in cells]
        marks = {mark for each in found if len(each) == 1 for mark in each}
        values = np.empty(len(cells))
        for row, each in enumerate(found):
            if len(each) == 2 and abs(each["."] - each[","]) > 0:
                values[row] = each[self._decimal_mark(name, row, marks)]
            elif each:
                values[row] = next(iter(each.values()))
            if not each or abs(values[row]) > LARGEST:
                wanted = f"a number in {unit}" if unit else "a usable number"
                raise self.fault(name, row, f"is not {wanted}; correct it, or leave the cell empty")
        return values

    def fault(self, name: str, row: int, cause: str) -> FileError:
        cell = _text(self.columns[self.column(name)][row])
        return FileError(self.path, f'row {self.lines[row]}: "{cell:.40}" in column "{name}" {cause}')

    def _decimal_mark(self, name: str, row: int, in_column: set[str]) -> str:
        """For a cell such as 1,234: as its column does, or else as the whole table does."""
        marks = in_column or self._decimal_marks
        if len(marks) == 1:
            return next(iter(marks))
        if not marks and self.separator != ";" and "." in str(self.columns[self.column(name)][row]):
            return "."
        raise self.fault(name, row, "may be thousands or a decimal; write it as 1234 or as 1.2340")

    @cached_property
    def _decimal_marks(self) -> set[str]:
        return decimal_marks(chain.from_iterable(self.columns.values()))


def read_table(path: Path) -> Table:
    rows, separator = read_cells(path)
    if len(rows) < 2:
        raise FileError(path, "it has no rows; give a header, then a row for each fruit")
    header_line = _header_line(rows)
    header = [_text(cell) for cell in rows[header_line]]
    body = {line: row for line, row in rows.items() if line > header_line}
    last_named = max(index for index, name in enumerate(header) if name)
    for line, row in body.items():
        if any(cell != "" for cell in row[last_named + 1 :]):
            raise FileError(
                path,
                f"row {line} has more cells than the header in row {header_line}; "
                "name each column, and quote any cell that holds a separator",
            )
        row[:] = (row + [""] * len(header))[: len(header)]
    lines = list(body)
    summaries = [lines[index] for index in sorted(summary_rows(list(body.values())))]
    for line in summaries:
        del body[line]
    if not body:
        raise FileError(path, "it has no rows; give a header, then a row for each fruit")
    columns: dict[str, Sequence[Cell]] = {}
    folded = set()
    for index, (name, cells) in enumerate(zip(header, zip(*body.values(), strict=False), strict=False)):
        if not name and cells.count("") == len(cells):
            continue
        if name and name in cells and not meanings(name):
            raise FileError(path, f'"{name}" is both a heading and a value; give one header row, at the top')
        if name and name.casefold() in folded:
            raise FileError(path, f'two columns are headed "{name}"; rename one')
        folded.add(name.casefold())
        columns[name or f"column {index + 1}"] = cells
    return Table(path, columns, list(body), separator, summaries)


def _header_line(rows: dict[int, list[Cell]]) -> int:
    """The first row as full as the usual one. A column of row numbers on the left may have no heading."""
    filled = {line: len(row) - row.count("") for line, row in rows.items()}
    usual = median_high(filled.values())
    # A row that is wider than the header must not pass for it, so any row of words in one piece will do.
    return next(
        line
        for line, row in rows.items()
        if filled[line] + (row[0] == "" and filled[line] > 1) >= usual
        or (filled[line] > max(2, usual / 2) and "" not in row and not any(map(meanings, row)))
    )


def _text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else f"{cell:.15g}"
