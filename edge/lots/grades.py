"""Looking over recent grades, and correcting or undoing them. The model's own grade is never altered."""

from dataclasses import dataclass, replace
from heapq import nsmallest

from edge.errors import RipelineError, suggest
from edge.lots.book import Book, Moment, NotFoundError, OutOfTurnError
from edge.lots.lot import log_change, lot_of, open_lot
from edge.lots.tally import DOUBT, UNGRADED, Stretch

RECENT = 2000

_SELECT = f"""
    SELECT fruit.id, run, shot, label, confidence, {DOUBT} AS doubt, advice, value, correction,
           coalesce(undone, 0) AS undone
    FROM fruit LEFT JOIN amendment ON amendment.fruit = fruit.id
"""


@dataclass(frozen=True)
class Grade:
    id: int
    run: int
    shot: int | None  # shared by the fruit of one handheld press
    label: str  # the model's best class
    confidence: float
    doubt: str | None  # unsure, unknown or missed
    advice: str | None
    value: float | None
    correction: str | None
    undone: bool

    @property
    def counts_as(self) -> str:
        return self.correction or self.doubt or self.label

    @property
    def place(self) -> tuple[int, int]:
        """Where it comes in a list to look over: unsure, unknown, missed, and then the rest."""
        if self.doubt is None or self.correction or self.undone:
            return len(UNGRADED), -self.id
        return UNGRADED.index(self.doubt), -self.id


def recent_grades(
    book: Book, most: int, within: Stretch | None = None, following: tuple[int, int] | None = None
) -> list[Grade]:
    """Those that await a person come first, and the newest first among equals.

    `following` is the `place` of the last one seen, so the list carries on from there however it changes.
    """
    after, last = (within.after, within.end(book)) if within else (0, book.last_fruit())
    grades = _grades(book, "WHERE fruit.id > ? AND fruit.id <= ?", max(after, last - RECENT), last)
    later = (grade for grade in grades if following is None or grade.place > following)
    return nsmallest(most, later, key=lambda grade: grade.place)


def last_press(book: Book, after: int = 0) -> list[Grade]:
    """The last fruit that still counts, with any others that were graded in the same picture."""
    last = _grades(
        book, "WHERE fruit.id > ? AND NOT coalesce(undone, 0) ORDER BY fruit.id DESC LIMIT 1", after
    )
    if not last or last[0].shot is None:
        return last
    together = "WHERE fruit.id > ? AND shot = ? AND run = ? AND NOT coalesce(undone, 0)"
    return _grades(book, together, max(after, last[0].id - RECENT), last[0].shot, last[0].run)


def find_grade(book: Book, fruit: int) -> Grade:
    if found := _grades(book, "WHERE fruit.id = ?", fruit):
        return found[0]
    raise NotFoundError("there is no such fruit")


def correct(book: Book, fruit: int, label: str | None, now: Moment) -> Grade:
    """Give a fruit its true class, or with None go back to the model's grade."""
    with book.writing():
        grade = find_grade(book, fruit)
        classes = list(dict.fromkeys([*book.model(grade.run).classes, *book.model().classes]))
        if not classes:
            raise RipelineError("this model measures a value, and has no classes to choose from")
        if label is not None and label not in classes:
            raise RipelineError(f'the model has no class "{label[:40]}"; {suggest(label, classes)}')
        grade = set_undone(book, fruit, False, now)
        corrected = replace(grade, correction=label)
        if corrected != grade:
            _amend(book, corrected, now, "grade", grade.counts_as)
            book.keep_photo(fruit)
    return corrected


def set_undone(book: Book, fruit: int, undone: bool, now: Moment) -> Grade:
    """Leave a fruit out of every count, or put it back."""
    with book.writing():
        grade = find_grade(book, fruit)
        changed = replace(grade, undone=undone)
        if changed != grade:
            _amend(book, changed, now, "undone" if undone else "restored", grade.counts_as)
    return changed


def undo_last(book: Book, now: Moment) -> list[Grade]:
    """While a lot is open, this never reaches back past its start."""
    with book.writing():
        lot = open_lot(book)
        if not (grades := last_press(book, lot.stretch.after if lot else 0)):
            raise OutOfTurnError("there is no grade to undo")
        return [set_undone(book, grade.id, True, now) for grade in grades]


def _amend(book: Book, grade: Grade, now: Moment, what: str, was: str) -> None:
    if grade.correction is None and not grade.undone:
        book.sql("DELETE FROM amendment WHERE fruit = ?", [grade.id])
    else:
        book.sql("REPLACE INTO amendment VALUES (?, ?, ?)", [grade.id, grade.correction, grade.undone])
    log_change(book, now, lot_of(book, grade.id), what, was, grade.counts_as, grade.id)


def _grades(book: Book, clauses: str, *parameters: object) -> list[Grade]:
    rows = book.sql(f"{_SELECT} {clauses}", parameters)
    return [Grade(**{**row, "undone": bool(row["undone"])}) for row in rows]
