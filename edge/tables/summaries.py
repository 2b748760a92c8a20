"""Rows that sum up other rows, such as a total, a mean or a deviation, under a label in any language."""

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import islice

import numpy as np

from edge.tables.cells import Cell
from edge.tables.numbers import meanings

CLOSING_ROWS = 12
TELLING_COLUMNS = 6
TELLING_ROWS = 5  # with fewer, a fruit's row equals their mean or sum by chance
_TOTAL = re.compile(r"(.+ |sub-?)?totals?:?|sum:?", re.IGNORECASE)
_NO_CLASS = re.compile(r"(mean|median|variance|st(d|andard)?\.? ?dev(iation)?|std)[.:]?", re.IGNORECASE)
_MAY_BE_A_CLASS = re.compile(r"(average|avg|sd|sem?|min(imum)?|max(imum)?|count|n)[.:]?", re.IGNORECASE)


def summary_rows(rows: Sequence[Sequence[Cell]]) -> set[int]:
    """`rows` are of one width. "average" may be a grade, so most labels need figures that bear them out."""
    labels = [_label(row) for row in rows]
    places = defaultdict(list)
    for index, label in enumerate(labels):
        places[label].append(index)
    found, doubtful = set(), []
    for label, indices in places.items():
        if _TOTAL.fullmatch(label) or (len(indices) == 1 and _NO_CLASS.fullmatch(label)):
            found.update(indices)
        elif _is_named(label):
            doubtful.append(indices)
    closing = [
        index
        for index in range(len(rows))[-CLOSING_ROWS:]
        if not labels[index] or (len(places[labels[index]]) == 1 and not re.search(r"\d", labels[index]))
    ]
    if not doubtful and not closing:
        return found

    candidates = [rows[index] for index in (*closing, *(indices[0] for indices in doubtful))]
    filled = (
        place for place in range(len(rows[0])) if any(np.isfinite(_figure(row[place])) for row in candidates)
    )
    telling = list(islice(filled, TELLING_COLUMNS))
    figures = np.array([[_figure(row[place]) for place in telling] for row in rows])
    named = found.union(*doubtful)
    blocks = _blocks_above(named)
    for indices in doubtful:
        if all(_sums_up(figures[index], figures[blocks[index]], named=True) for index in indices):
            found.update(indices)
    for index in closing:
        above = np.delete(figures[:index], [each for each in found if each < index], axis=0)
        follows_one = index - 1 in found and bool(labels[index])
        if _sums_up(figures[index], above, named=follows_one or _is_named(labels[index])):
            found.add(index)
    return found


def _is_named(label: str) -> bool:
    return bool(_NO_CLASS.fullmatch(label) or _MAY_BE_A_CLASS.fullmatch(label))


def _label(row: Sequence[Cell]) -> str:
    first = next(cell for cell in row if cell != "")
    return first if isinstance(first, str) and not meanings(first) else ""


def _figure(cell: Cell) -> float:
    return next(iter(meanings(cell).values()), np.nan)


def _blocks_above(summaries: set[int]) -> dict[int, slice]:
    """For each of these rows, the other rows between it and the summaries before."""
    blocks, block, start = {}, slice(0), 0
    for index in sorted(summaries):
        block = slice(start, index) if start < index else block
        blocks[index], start = block, index + 1
    return blocks


def _sums_up(row: np.ndarray, others: np.ndarray, named: bool) -> bool:
    """A row that is not `named` as a summary must also be like none of the others."""
    given = np.isfinite(row) & (np.isfinite(others).sum(axis=0) >= (2 if named else TELLING_ROWS))
    if not given.any():
        return False
    row, others = row[given], np.ma.masked_invalid(others[:, given])
    last_digit = np.array([10.0 ** min(0, int(Decimal(f"{x:.15g}").as_tuple().exponent)) for x in row])
    rounding = 0.6 * last_digit + 1e-6 * np.abs(row)
    count, deviation = others.count(axis=0), others.std(axis=0, ddof=1)
    statistics = [others.mean(axis=0), deviation, others.std(axis=0)]
    if named:
        statistics += [others.min(axis=0), others.max(axis=0), np.ma.median(others, axis=0), count]
        statistics += [deviation / np.sqrt(count), deviation**2]
    elif (np.abs(others - row) <= 2 * rounding).all(axis=1).any():
        return False
    is_sum = np.abs(others.sum(axis=0) - row) <= rounding * np.sqrt(count)
    # A closing row may add up the weights and average the Brix.
    return any((is_sum | (np.abs(each - row) <= rounding)).all() for each in statistics)
