"""Counting a stretch of the records. Each fruit is counted once, and the count is kept."""

import json
import sqlite3
from collections import Counter
from dataclasses import dataclass

from edge.lots.book import Book

UNGRADED = ("unsure", "unknown", "missed")
# What a fruit counts as when it has no class: missed if there was no time to look at it.
DOUBT = "CASE WHEN views = 0 THEN 'missed' WHEN status != 'ok' THEN status END"
_LATE = "outcome IN ('missed', 'interrupted') AND views > 0"

KEEP_EVERY = 2000  # fewer new fruit than this are quicker to count again than to write down
BATCH = 20_000  # small enough to be grouped in memory

_COUNT = f"""
    SELECT label, {DOUBT}, run, {_LATE}, CAST(round(diameter_mm) AS INTEGER),
           count(*), total(value)
    FROM fruit WHERE id > ? AND id <= ? GROUP BY 1, 2, 3, 4, 5
"""
_AMENDED = f"""
    SELECT correction, undone, label, {DOUBT}, run, {_LATE},
           CAST(round(diameter_mm) AS INTEGER), count(*), total(value)
    FROM amendment CROSS JOIN fruit ON fruit.id = amendment.fruit
    WHERE amendment.fruit > ? AND amendment.fruit <= ? GROUP BY 1, 2, 3, 4, 5, 6, 7
"""


@dataclass(frozen=True)
class Stretch:
    """The fruit whose ids lie above `after`, up to `last` or else to the end of the records."""

    name: str
    after: int
    last: int | None = None

    @classmethod
    def of(cls, lot: sqlite3.Row) -> "Stretch":
        return cls(f"lot {lot['id']}", lot["after_fruit"], lot["last_fruit"])

    @classmethod
    def this_run(cls, book: Book) -> "Stretch":
        run = book.value("SELECT max(id) FROM run")
        after = book.value("SELECT id FROM fruit WHERE run < ? ORDER BY id DESC LIMIT 1", run)
        return cls(f"run {run}", after or 0)

    def end(self, book: Book) -> int:
        return book.last_fruit() if self.last is None else self.last


class Tally:
    def __init__(self, counts: dict[str, float] | None = None) -> None:
        self.counts: Counter[str] = Counter(counts)  # by "kind:name", which is also how it is stored

    def add(
        self, label: str, doubt: str | None, run: int, late: int, mm: int | None, fruit: int, value: float
    ) -> None:
        for key in (f"doubt:{doubt}" if doubt else f"class:{label}", f"run:{run}", "fruit"):
            self.counts[key] += fruit
        self.counts["late"] += fruit * late
        if mm is not None:
            self.counts[f"mm:{mm}"] += fruit
        if not doubt:
            self.counts["value"] += value  # type: ignore[assignment]

    def by(self, kind: str) -> dict[str, int]:
        """Fruit by class, doubt, run or mm."""
        prefix = f"{kind}:"
        return {key.removeprefix(prefix): n for key, n in self.counts.items() if n and key.startswith(prefix)}

    @property
    def fruit(self) -> int:
        return self.counts["fruit"]


def count(book: Book, stretch: Stretch) -> Tally:
    """The grades as they now stand, with corrections made and undone fruit left out."""
    last = stretch.end(book)
    tally = _as_graded(book, stretch, last)
    for correction, undone, label, doubt, run, late, mm, fruit, value in book.sql(
        _AMENDED, [stretch.after, last]
    ):
        tally.add(label, doubt, run, late, mm, -fruit, -value)
        tally.counts["undone" if undone else "corrected"] += fruit
        if not undone:
            tally.add(correction, None, run, late, mm, fruit, value)
    return tally


def _as_graded(book: Book, stretch: Stretch, last: int) -> Tally:
    kept = book.sql("SELECT last_fruit, counts FROM tally WHERE stretch = ?", [stretch.name]).fetchone()
    if kept and kept["last_fruit"] <= last:
        reached, tally = kept["last_fruit"], Tally(json.loads(kept["counts"]))
    else:
        reached, tally = stretch.after, Tally()
    if last - reached >= (KEEP_EVERY if stretch.last is None else 1):
        # A fruit on its way to a gate may yet be missed, so only those ahead of it are final.
        query = "SELECT min(id) - 1 FROM fruit WHERE id > ? AND id <= ? AND outcome = 'due'"
        final = book.value(query, reached, last)
        final = last if final is None else final
        if final > reached:
            _add_fruit(book, tally, reached, final)
            with book.writing():
                book.sql(
                    "REPLACE INTO tally VALUES (?, ?, ?)", [stretch.name, final, json.dumps(tally.counts)]
                )
            reached = final
    _add_fruit(book, tally, reached, last)
    return tally


def _add_fruit(book: Book, tally: Tally, after: int, last: int) -> None:
    for start in range(after, last, BATCH):
        for row in book.sql(_COUNT, [start, min(start + BATCH, last)]):
            tally.add(*row)
