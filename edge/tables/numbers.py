"""Numbers as they are typed around the world."""

import math
import re
from collections.abc import Iterable

from edge.tables.cells import Cell

_MISSING = re.compile(r"|-+|\?|na|n/a|nan|null|#[a-z/0]+[!?]?", re.IGNORECASE)
_PATTERNS = {
    mark: re.compile(
        rf"[-+]?(?:(?:[1-9]\d{{0,2}}(?:[ '{other}]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
_PLAIN = {
    ".": str.maketrans("", "", " ',"),
    ",": str.maketrans(",", ".", " '."),
}


def is_missing(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(_MISSING.fullmatch(cell))


def meanings(cell: Cell) -> dict[str, float]:
    """The cell's worth under each decimal mark that fits it: 1,234 has two meanings, and a word none."""
    if not isinstance(cell, str):
        return dict.fromkeys(_PATTERNS, cell)
    text = cell.replace("\N{MINUS SIGN}", "-")
    found = {
        mark: float(text.translate(_PLAIN[mark])) for mark in _PATTERNS if _PATTERNS[mark].fullmatch(text)
    }
    return found or (dict.fromkeys(_PATTERNS, math.nan) if is_missing(cell) else {})


def decimal_marks(cells: Iterable[Cell]) -> set[str]:
    """The marks that some of these cells can only be using."""
    return {mark for each in map(meanings, cells) if len(each) == 1 for mark in each}
