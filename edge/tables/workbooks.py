"""A workbook's first table."""

import io
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, load_workbook

from edge.errors import FileError

MAX_CELLS = 10_000_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,7})"[^>/]*>')


def read_sheet(path: Path) -> list[list[Any]]:
    content = io.BytesIO(path.read_bytes())
    try:
        if zipfile.is_zipfile(content):
            _check_extent(path, zipfile.ZipFile(content))
        content.seek(0)
        workbook = load_workbook(content)
        sheets = map(workbook.get_sheet_by_name, workbook.sheet_names)
        sheet = next((each for each in sheets if min(each.height, each.width) > 1), None)  # not a cover note
        if sheet and sheet.end:
            _check_corner(path, sheet.end[0] + 1, sheet.end[1] + 1)
        return sheet.to_python(skip_empty_area=False) if sheet else []
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise FileError(path, f"it is not a whole workbook ({error}); save it again") from error


def _check_extent(path: Path, archive: zipfile.ZipFile) -> None:
    """Before a sheet is opened, which takes memory for every cell up to its furthest, empty or not."""
    for name in archive.namelist():
        if "worksheets/" in name and name.endswith(".xml"):
            rows, columns, block = 0, 0, b""
            with archive.open(name) as sheet:
                while more := sheet.read(1 << 20):
                    block = block[-200:] + more  # a tag may straddle two blocks
                    cells = _FILLED_CELL.findall(block)
                    rows = max([rows, *(int(row) for _, row in cells)])
                    columns = max([columns, *map(_column_number, {letters for letters, _ in cells})])
                    _check_corner(path, rows, columns)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _check_corner(path: Path, rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise FileError(
            path,
            f"a sheet reaches row {rows} and column {columns}, over the limit of "
            f"{MAX_CELLS // 10**6} million cells; delete any stray cell there, or split it",
        )
