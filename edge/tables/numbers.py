"""Numbers as they are typed around the world."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from edge.tables.cells import Cell

_MISSING = re.compile(r"|-+|\?|na|n/a|nan|null|#[a-z/0]+[!?]?", re.IGNORECASE)
_ACCOUNTANTS_MINUS = re.compile(r"\(([\d.,' ]+)\)|([\d.,' ]+)-")
_STAND_IN = re.compile(r"-9{2,}(\.9+)?|9{3,}(\.9+)?|-32768|32767|65535")
_WITH_UNIT = re.compile(r"([-+\N{MINUS SIGN}]?[.,]?\d(?:[\d.,' ]*\d)?) ?([^\d\s.,:/_+-]\D{0,9}|\D*m[23])")
_USUAL_UNIT = re.compile(r"%|[°º].*|[mk]?g|[nµμcm]?m[²³23]?|m?l|lbs?|oz|in|n|kgf|brix|bx", re.IGNORECASE)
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
    if text.endswith((")", "-")) and (match := _ACCOUNTANTS_MINUS.fullmatch(text)):
        text = f"-{match[1] or match[2]}"
    found = {
        mark: float(text.translate(_PLAIN[mark])) for mark in _PATTERNS if _PATTERNS[mark].fullmatch(text)
    }
    return found or (dict.fromkeys(_PATTERNS, math.nan) if is_missing(cell) else {})


def decimal_marks(cells: Iterable[Cell]) -> set[str]:
    """The marks that some of these cells can only be using."""
    return {mark for each in map(meanings, cells) if len(each) == 1 for mark in each}


def without_unit(cells: Sequence[Cell]) -> tuple[Sequence[Cell], str]:
    """A column such as 12.5 g, 9 g as bare numbers, and its unit. A cell in any other unit stays as it is."""
    matches = [_WITH_UNIT.fullmatch(cell) if isinstance(cell, str) else None for cell in cells]
    units = Counter(match[2] for match in matches if match)
    if not units:
        return cells, ""
    unit = max(units, key=units.__getitem__)
    if not _USUAL_UNIT.fullmatch(unit) and (len(units) > 1 or 2 * units[unit] <= len(cells)):
        return cells, ""  # names, such as 1st and 2nd
    pairs = zip(cells, matches, strict=True)
    return [
        match[1] if match and match[2].casefold() == unit.casefold() else cell for cell, match in pairs
    ], unit


def stand_ins(values: np.ndarray) -> list[float]:
    """What loggers write for a missing value, such as -999, where it lies far from every real one."""
    distinct = np.unique(values[np.abs(values) >= 99]).tolist()
    codes = [each for each in distinct if _STAND_IN.fullmatch(f"{each:.15g}")]
    real = values[~np.isnan(values) & ~np.isin(values, codes)]
    if not len(real):
        return [code for code in codes if code < 0]
    return [code for code in codes if abs(code) > 2 * (real * np.sign(code)).max()]
