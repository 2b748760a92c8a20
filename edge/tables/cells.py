"""A CSV file or a workbook's first table as rows of cells."""

import csv
import io
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from edge.errors import FileError

MAX_BYTES = 50_000_000
WORKBOOKS = frozenset({".xlsx", ".xlsm", ".xls", ".ods"})
SUFFIXES = WORKBOOKS | {".csv", ".tsv", ".txt"}

Cell = str | float  # only a workbook says which of its cells are numbers


def is_table(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.is_dir()


def read_cells(path: Path) -> tuple[dict[int, list[Cell]], str]:
    """The rows that hold anything, by their number in a spreadsheet, and the separator if there is one."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise FileError(path, f"it is over the limit of {MAX_BYTES // 10**6} MB for a table; split it")
        rows, separator = (_sheet(path), "") if path.suffix.lower() in WORKBOOKS else _separated(path)
    except OSError as error:
        raise FileError(path, f"{error.strerror or error}; check the path") from error
    return {line: row for line, row in enumerate(rows, 1) if row.count("") < len(row)}, separator


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _sheet(path: Path) -> list[list[Cell]]:
    from edge.tables.workbooks import read_sheet  # a station reads no workbook

    rows = read_sheet(path)
    return [[float(x) if type(x) in (int, float) else _tidy(str(x)) for x in row] for row in rows]  # type: ignore[arg-type]


def _separated(path: Path) -> tuple[list[list[Cell]], str]:
    def split(separator: str) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)

    def rows_of_one_width(separator: str) -> int:
        widths = Counter(len(row) for row in islice(split(separator), 100) if len(row) > 1)
        return max(widths.values(), default=0)

    try:
        text = path.read_text(encoding="utf-8-sig")
        # csv.Sniffer is misled by titles and by decimal commas. On a tie, commas are part of the cells.
        separator = max("\t;,", key=rows_of_one_width)
        return [[_tidy(cell) for cell in row] for row in split(separator)], separator
    except UnicodeDecodeError as error:
        raise FileError(path, "it is not UTF-8 text; save it again as CSV UTF-8, or as .xlsx") from error
    except csv.Error as error:
        raise FileError(path, f"it is not a table ({error}); look for a quote that is not closed") from error
