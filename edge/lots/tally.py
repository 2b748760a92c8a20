"""The one counter, behind every screen and report. Each fruit is counted once, and the count is kept."""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from edge.fruit import BLEMISHED, LOST, UNGRADED, class_grade
from edge.lots.book import Book
from edge.lots.rules import conditions, unpacked
from edge.records.database import DOUBT, OUTCOME

SHUT_OUT = ("late", "held", "interrupted")  # graded, but not known to have gone through their gate
KEEP_EVERY = 2000  # fewer new fruit than this are quicker to count again than to write down
BATCH = 20_000  # small enough to be grouped in memory
_KEPT_AS = "3 {}"  # each release keeps counts of its own, since their keys differ

_ALIKE = f"label, {DOUBT}, run, {OUTCOME}, CAST(round(diameter_mm) AS INTEGER), {{fits}}"
_SUMS = "count(*), total(value), sum(touching), sum(NOT clock_set)"
_COUNT = f"SELECT {_ALIKE}, {_SUMS} FROM fruit WHERE id > ? AND id <= ? GROUP BY 1, 2, 3, 4, 5, 6"
_AMENDED = f"""
    SELECT correction, undone, {_ALIKE}, {_SUMS} FROM amendment CROSS JOIN fruit ON fruit.id = amendment.fruit
    WHERE amendment.fruit > ? AND amendment.fruit <= ? GROUP BY 1, 2, 3, 4, 5, 6, 7, 8
"""


@dataclass(frozen=True)
class Stretch:
    """The fruit whose ids lie above `after`, up to `last` or else to the end of the records."""

    name: str
    after: int
    last: int | None = None
    conditions: Mapping[int, str] = field(default_factory=dict)  # on measures, which its fruit are counted by

    @classmethod
    def of(cls, lot: sqlite3.Row) -> "Stretch":
        return cls(
            f"lot {lot['id']}", lot["after_fruit"], lot["last_fruit"], conditions(unpacked(lot["rules"]))
        )

    @classmethod
    def this_run(cls, book: Book) -> "Stretch":
        run = book.sql("SELECT id, after_fruit FROM run ORDER BY id DESC LIMIT 1").fetchone()
        return cls(f"run {run['id']}", run["after_fruit"] or 0) if run else EVERYTHING

    @property
    def fits(self) -> str:
        """In SQL, how a fruit stands with each condition: "0=1 2=0 3=?" is met, unmet, unmeasured."""
        each = (f"'{place}=' || coalesce({sql}, '?') || ' '" for place, sql in self.conditions.items())
        return " || ".join(each) or "''"

    def end(self, book: Book) -> int:
        return book.last_fruit() if self.last is None else self.last


EVERYTHING = Stretch("all", 0)


class _Group(NamedTuple):
    """Fruit that are alike in all that is counted, and their sums."""

    label: str
    doubt: str | None
    run: int
    outcome: str
    mm: int | None
    fits: str
    fruit: int
    value: float
    touching: int
    undated: int


class Tally:
    def __init__(self, counts: dict[str, float] | None = None) -> None:
        self.counts: Counter[str] = Counter(counts)  # by "kind:name", which is also how it is stored

    def add(self, group: _Group, times: int = 1) -> None:
        if group.doubt == BLEMISHED:  # which is in no doubt, and counts as a class does
            group = group._replace(label=BLEMISHED, doubt=None)
        kind = f"doubt:{group.doubt}" if group.doubt else f"class:{group.label}"
        outcome = f"{group.outcome}:{group.doubt or class_grade(group.label)}"
        size = [] if group.mm is None else [f"mm:{group.mm}"]
        for key in (
            "fruit",
            kind,
            outcome,
            f"run:{group.run}",
            *size,
            *(f"fits {each}:{kind}" for each in group.fits.split()),
        ):
            self.counts[key] += times * group.fruit
        self.counts["touching"] += times * group.touching
        self.counts["undated"] += times * group.undated
        if not group.doubt:
            self.counts["value"] += times * group.value  # type: ignore[assignment]

    def by(self, kind: str) -> dict[str, int]:
        """Fruit by class, doubt, run or mm; or those of one outcome, by grade."""
        prefix = f"{kind}:"
        return {key.removeprefix(prefix): n for key, n in self.counts.items() if n and key.startswith(prefix)}

    def classes(self, first: Sequence[str] = ()) -> dict[str, int]:
        """Those named come `first`, even with no fruit."""
        return dict.fromkeys(first, 0) | dict(sorted(self.by("class").items()))

    def ungraded(self) -> dict[str, int]:
        """Lost fruit are only named if there are any."""
        return dict.fromkeys(UNGRADED, 0) | self.by("doubt")

    def grades(self, first: Sequence[str] = ()) -> dict[str, int]:
        """Every fruit, by what it counts as."""
        return {class_grade(name): fruit for name, fruit in self.classes(first).items()} | self.ungraded()

    def fitting(self, condition: int, classes: Collection[str], added: Collection[str]) -> tuple[int, int]:
        """How many fruit of these classes, or with none of any, meet a condition; and how many more might."""
        met, unmeasured = self.by(f"fits {condition}=1"), self.by(f"fits {condition}=?")
        wanted = {f"class:{name}" for name in classes} or {*met, *unmeasured}
        possible = wanted | {f"doubt:{doubt}" for doubt in UNGRADED} | {f"class:{name}" for name in added}
        sure = sum(met.get(kind, 0) for kind in wanted)
        return sure, sum(met.get(kind, 0) + unmeasured.get(kind, 0) for kind in possible) - sure + self.lost

    def shut_out(self) -> dict[str, int]:
        return {outcome: sum(self.by(outcome).values()) for outcome in SHUT_OUT}

    @property
    def fruit(self) -> int:
        return self.counts["fruit"]

    @property
    def lost(self) -> int:
        return self.counts[f"doubt:{LOST}"]


def count(book: Book, stretch: Stretch) -> Tally:
    """The grades as they now stand, with corrections made and undone fruit left out."""
    last = stretch.end(book)
    tally = _as_graded(book, stretch, min(last, book.value("SELECT max(id) FROM fruit") or 0))
    if lost := last - stretch.after - tally.fruit:  # every number was given to a fruit
        tally.counts.update({"fruit": lost, f"doubt:{LOST}": lost})
    for correction, undone, *columns in book.sql(_AMENDED.format(fits=stretch.fits), [stretch.after, last]):
        tally.add(group := _Group(*columns), -1)
        tally.counts["undone" if undone else "corrected"] += group.fruit
        if not undone:
            tally.add(group._replace(label=correction, doubt=None))
    return tally


def _as_graded(book: Book, stretch: Stretch, last: int) -> Tally:
    name = _KEPT_AS.format(stretch.name)
    query = (
        "SELECT last_fruit, counts FROM tally WHERE stretch = ? AND last_fruit <= ? AND json_valid(counts)"
    )
    kept = book.sql(query, [name, last]).fetchone()
    reached, tally = (kept[0], Tally(json.loads(kept[1]))) if kept else (stretch.after, Tally())
    if last - reached >= (KEEP_EVERY if stretch.last is None else 1):
        # A fruit on its way to a gate may yet be late, so only those ahead of it are final.
        query = "SELECT min(id) - 1 FROM fruit WHERE id > ? AND id <= ? AND outcome = 'due'"
        final = book.value(query, reached, last)
        final = last if final is None else final
        if final > reached:
            _add_fruit(book, tally, stretch, reached, final)
            with book.writing():
                book.sql("REPLACE INTO tally VALUES (?, ?, ?)", [name, final, json.dumps(tally.counts)])
            reached = final
    _add_fruit(book, tally, stretch, reached, last)
    return tally


def _add_fruit(book: Book, tally: Tally, stretch: Stretch, after: int, last: int) -> None:
    for start in range(after, last, BATCH):
        for row in book.sql(_COUNT.format(fits=stretch.fits), [start, min(start + BATCH, last)]):
            tally.add(_Group(*row))
