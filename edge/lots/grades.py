"""Finding a fruit's grade, and correcting or undoing it. The model's own grade is never altered."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from edge.errors import RipelineError, suggest
from edge.lots.added_classes import added_classes, as_new_class
from edge.lots.book import AMENDED_FRUIT, COUNTS_AS, Book, Moment, NotFoundError, OutOfTurnError
from edge.lots.lot import LOT_OF_FRUIT, Lot, find_lot, log_change
from edge.records.database import DOUBT

LOOKED_BACK = 2000  # for the last press
LOT_IS_CLOSED = "that fruit's lot has been closed; to change it, choose Check grades in the lot's report"

_SELECT = f"""
    SELECT fruit.id, run, fruit.shot, time, ({LOT_OF_FRUIT}) AS lot, label, confidence, {DOUBT} AS doubt,
           advice, value, blemish_percent, blemish_outlines,
           correction, coalesce(undone, 0) AS undone, {COUNTS_AS} AS counts_as
    FROM {AMENDED_FRUIT}
"""


@dataclass(frozen=True)
class Grade:
    id: int
    run: int
    shot: int | None  # shared by the fruit of one handheld press
    time: float
    lot: int | None
    label: str  # the model's best class
    confidence: float
    doubt: str | None  # unsure, unknown, missed or blemished
    advice: str | None
    value: float | None
    blemish_percent: float | None
    blemish_outlines: dict[str, Any] | None  # its crop's `width` and `height`, and `outlines` in those pixels
    correction: str | None
    undone: bool
    counts_as: str


def grades_where(book: Book, clauses: str, *parameters: object) -> list[Grade]:
    rows = book.sql(f"{_SELECT} WHERE {clauses}", parameters)
    return [
        Grade(
            **{
                **row,
                "undone": bool(row["undone"]),
                "blemish_outlines": json.loads(row["blemish_outlines"] or "null"),
            }
        )
        for row in rows
    ]


def find_grade(book: Book, fruit: int) -> Grade:
    if found := grades_where(book, "fruit.id = ?", fruit):
        return found[0]
    raise NotFoundError("there is no such fruit")


def grades_of_shot(book: Book, shot: int | None) -> list[Grade]:
    if shot is None:
        return []
    return grades_where(book, "fruit.id BETWEEN ? AND ? AND shot = ?", shot, shot + LOOKED_BACK, shot)


def last_press(book: Book, after: int = 0, phone: str | None = None) -> list[Grade]:
    """The last fruit that still counts, with any others of its picture.

    It never reaches back past the latest start or close of a lot. A `phone` is not given another's.
    """
    boundary = book.value("SELECT coalesce(last_fruit, after_fruit) FROM lot ORDER BY id DESC LIMIT 1")
    last = grades_where(
        book,
        """fruit.id > ? AND NOT coalesce(undone, 0)
           AND NOT EXISTS (SELECT 1 FROM ticket WHERE ticket.shot = fruit.shot AND phone != ?)
           ORDER BY fruit.id DESC LIMIT 1""",
        max(after, boundary or 0, book.last_fruit() - LOOKED_BACK),
        phone,
    )
    if not last or last[0].shot is None:
        return last
    return [
        grade for grade in grades_of_shot(book, last[0].shot) if not grade.undone and grade.lot == last[0].lot
    ]


def correct(
    book: Book, fruit: int, label: str | None, now: Moment, after_closing: bool = False, new: bool = False
) -> Grade:
    """Give a fruit its true class, or with None go back to the model's grade. Either way it counts.

    A class that there has not been is taken for a slip, unless it is meant to be `new`.
    """
    with book.writing():
        classes = list(dict.fromkeys([*book.model(find_grade(book, fruit).run).grades, *book.model().grades]))
        if label is not None and not classes:
            raise RipelineError("this model measures a value, and has no classes to choose from")
        classes += added_classes(book)
        if label is not None and new:
            label = as_new_class(book, label, classes)
        elif label is not None and label not in classes:
            raise RipelineError(f'the model has no class "{label[:40]}"; {suggest(label, classes)}')
        [grade] = set_undone(book, [fruit], False, now, after_closing)
        corrected = _amend(book, grade, replace(grade, correction=label), now, after_closing)
        if label is not None:
            book.keep_photo(fruit)
    return corrected


def set_undone(
    book: Book, fruits: Sequence[int], undone: bool, now: Moment, after_closing: bool = False
) -> list[Grade]:
    """Leave fruit out of every count, or put them back."""
    with book.writing():
        grades = (find_grade(book, fruit) for fruit in fruits)
        return [_amend(book, grade, replace(grade, undone=undone), now, after_closing) for grade in grades]


def undo_last(book: Book, now: Moment, phone: str | None = None) -> list[Grade]:
    with book.writing():
        if not (grades := last_press(book, phone=phone)):
            raise OutOfTurnError("there is no grade to undo")
        return set_undone(book, [grade.id for grade in grades], True, now)


def _amend(book: Book, was: Grade, wanted: Grade, now: Moment, after_closing: bool) -> Grade:
    """A closed lot changes only if the caller means to change it `after_closing`."""
    if wanted == was:
        return was
    lot: Lot | None = None if was.lot is None else find_lot(book, was.lot)
    if lot and lot.closed and not after_closing:
        raise OutOfTurnError(LOT_IS_CLOSED)
    if wanted.correction is None and not wanted.undone:
        book.sql("DELETE FROM amendment WHERE fruit = ?", [was.id])
    else:
        book.sql("REPLACE INTO amendment VALUES (?, ?, ?)", [was.id, wanted.correction, wanted.undone])
    became = find_grade(book, was.id)
    what = "grade" if wanted.undone == was.undone else "undone" if wanted.undone else "restored"
    log_change(book, now, lot, what, was.counts_as, became.counts_as, was.id)
    return became
