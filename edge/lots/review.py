"""Fruit for a person to look over, a screenful at a time."""

from typing import NamedTuple

from edge.fruit import BLEMISHED, UNGRADED
from edge.lots.book import Book
from edge.lots.grades import Grade, grades_where
from edge.lots.tally import Stretch
from edge.records.database import DOUBT

# One that is dealt with after the list began keeps its place in it, and so does not come round again.
_AWAITING = """status != 'ok' AND (
    amendment.fruit IS NULL OR fruit.id IN (SELECT fruit FROM change WHERE id > ? AND fruit NOT NULL))"""
_DOUBTFUL_FIRST = (
    *(f"{_AWAITING} AND {DOUBT} = '{doubt}'" for doubt in (*UNGRADED, BLEMISHED)),
    f"NOT ({_AWAITING})",
)
_AMENDED = ("fruit.id IN (SELECT fruit FROM amendment UNION SELECT fruit FROM change WHERE id > ?)",)


class Bookmark(NamedTuple):
    """Where a list carries on."""

    part: int
    fruit: int
    change: int  # the last that had been made when it began


def to_review(
    book: Book, within: Stretch, most: int, start: Bookmark | None = None, only_amended: bool = False
) -> tuple[list[Grade], Bookmark | None]:
    """Unsure, unknown, missed and blemished fruit come before the rest, and the newest first among equals."""
    last = within.end(book)
    start = start or Bookmark(0, last, book.highest("change"))
    found: list[Grade] = []
    for part, clause in list(enumerate(_AMENDED if only_amended else _DOUBTFUL_FIRST))[start.part :]:
        newest = min(last, start.fruit) if part == start.part else last
        query = f"{clause} AND fruit.id > ? AND fruit.id <= ? ORDER BY fruit.id DESC LIMIT ?"
        found += grades_where(book, query, start.change, within.after, newest, most + 1 - len(found))
        if len(found) > most:
            return found[:most], Bookmark(part, found[most].id, start.change)
    return found, None
