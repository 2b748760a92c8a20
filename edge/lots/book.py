"""The lot book: lots and corrections, in a file of their own.

The station's records are attached read-only, so nothing done here can hold a lock that it needs. The book
names fruit by numbers that are never used twice, so it cannot mistake one fruit for another.
"""

import json
import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from edge.errors import FileError, RipelineError
from edge.fruit import BLEMISHED, class_grade
from edge.lots.schema import BOOK
from edge.measures import BLEMISH
from edge.records.calendar import Calendar
from edge.records.database import DOUBT, RECORDS, connect, crop_path
from edge.records.marks import FRUIT_MARK, LOTS_MARK, Mark
from edge.records.salvage import report_damage
from edge.records.schema import is_damage
from edge.records.watch import FileWatch

AMENDED_FRUIT = "fruit LEFT JOIN amendment ON amendment.fruit = fruit.id"
COUNTS_AS = f"coalesce(class_grade(correction), {DOUBT}, class_grade(label))"

_HIGHEST = {
    "fruit": "SELECT max(id) FROM fruit",
    "lot": "SELECT max(id) FROM lot",
    "closed": "SELECT id FROM lot WHERE closed NOT NULL ORDER BY id DESC LIMIT 1",
    "change": "SELECT max(id) FROM change",
}
_FRUIT_NAMED = """
    SELECT max(id) FROM (SELECT max(fruit) AS id FROM amendment UNION SELECT max(after_fruit) FROM lot
                         UNION SELECT max(last_fruit) FROM lot)
"""
_WAY_OUT = "restart the station, which goes on with what is left, or run `ripeline restore`"


class NotFoundError(RipelineError):
    """No lot or fruit has that number."""


class OutOfTurnError(RipelineError):
    """The request is sound, but not while things stand as they do."""


@dataclass(frozen=True)
class Moment:
    seconds: float  # Unix time
    clock_set: bool = True

    @classmethod
    def now(cls, calendar: Calendar) -> "Moment":
        return cls(calendar.now(), calendar.is_set)


@dataclass(frozen=True)
class Model:
    """A model as the records describe it."""

    id: str = ""
    name: str = ""
    classes: list[str] = field(default_factory=list)
    ordered: bool = False
    target: str | None = None
    scores: dict[str, Any] = field(default_factory=dict)
    measures: list[str] = field(default_factory=list)

    @property
    def grades(self) -> list[str]:
        """What its fruit count as, when they are in no doubt."""
        return [*self.classes, BLEMISHED] if BLEMISH in self.measures else self.classes


def folded(text: str) -> str:
    """So that "Ángel  3" and "ángel 3" are one name."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


class Book:
    """One thread's connection. Unless it is for `mending`, it refuses a book that has lost something."""

    def __init__(self, records: Path, mending: bool = False) -> None:
        self.records, self._file = records, records / BOOK.file_name
        with closing(connect(records)) as fruit_file:
            row = fruit_file.execute("SELECT id FROM identity").fetchone()
        self.identity: str = row[0] if row else ""
        # Marks are noted after a commit, so they are read before the rows.
        self._mark = Mark(records / LOTS_MARK)
        self._marked = self._mark.numbers(self.identity)
        last_marked = Mark(records / FRUIT_MARK).numbers(self.identity).get("fruit", 0)
        self._models: dict[int, Model] = {}

        self._database = BOOK.open(self._file)
        self._database.row_factory = sqlite3.Row
        self._database.create_function("class_grade", 1, class_grade, deterministic=True)
        self._database.create_function("folded", 1, folded, deterministic=True)
        self.sql = self._database.execute
        try:
            self.sql("PRAGMA wal_autocheckpoint = 1")  # so that a copy of the one file holds everything
            self.sql("ATTACH ? AS records", [f"{(records / RECORDS.file_name).resolve().as_uri()}?mode=ro"])
            self._last_fruit_heard_of = max(last_marked, self.value(_FRUIT_NAMED) or 0)
            self._watch = FileWatch(self._file)
            if not mending:
                self._check_in_step()
        except BaseException:
            self.close()
            raise

    def _check_in_step(self) -> None:
        if self.shortfall():
            raise FileError(self._file, f"it has lost lots or corrections; {_WAY_OUT}")
        if self.value("SELECT identity FROM source") is None:
            with self.writing():
                self.sql("INSERT OR IGNORE INTO source VALUES (?)", [self.identity])
        if self.value("SELECT identity FROM source") != self.identity:
            raise FileError(self._file, f"it belongs with another {RECORDS.file_name}; {_WAY_OUT}")

    def check_in_place(self) -> None:
        """For a connection that is kept."""
        if self._watch.is_gone() or self._watch.has_shrunk():
            raise report_damage(self.records)

    def highest(self, name: str) -> int:
        """The last number that the files account for: of a fruit, a lot, a closed lot or a change."""
        written_off = self.value("SELECT number FROM written_off WHERE name = ?", name)
        return max(self.value(_HIGHEST[name]) or 0, written_off or 0)

    def shortfall(self) -> dict[str, int]:
        """The numbers that the book had reached, where it has since fallen behind them."""
        return {name: number for name, number in self._marked.items() if number > self.highest(name)}

    def value(self, query: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.sql(query, parameters).fetchone()
        return None if row is None else row[0]

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All or nothing, and one writer at a time. It may be nested."""
        if self._database.in_transaction:
            yield
            return
        with self._database:
            self.sql("BEGIN IMMEDIATE")
            yield
            reached = {name: self.highest(name) for name in ("lot", "closed", "change")}
        self._mark.note(self.identity, reached)

    def last_fruit(self) -> int:
        """The last number given out, whether or not its row is still there."""
        return max(self.highest("fruit"), self._last_fruit_heard_of)

    def model(self, run: int | None = None) -> Model:
        """The model of one run of the station, by default the latest."""
        if (run := run or self.value("SELECT max(id) FROM run")) is None:
            return Model()  # a lot may be started before the station's first run
        if run not in self._models:
            self._models[run] = self._read_model(run)
        return self._models[run]

    def _read_model(self, run: int) -> Model:
        row = self.sql("SELECT model, card FROM run WHERE id = ? AND json_valid(card)", [run]).fetchone()
        if row is None:  # damage has taken it, but its fruit still name its classes
            chances = self.value("SELECT probabilities FROM fruit WHERE run = ? AND views LIMIT 1", run)
            return Model(f"run {run}", classes=list(json.loads(chances or "{}")))
        card = json.loads(row["card"])
        return Model(
            row["model"], **{each.name: card[each.name] for each in fields(Model) if each.name in card}
        )

    def photo(self, fruit: int) -> bytes | None:
        try:
            return crop_path(self.records, fruit).read_bytes()
        except FileNotFoundError:
            return self.value("SELECT jpeg FROM photo WHERE fruit = ?", fruit)

    def keep_photo(self, fruit: int, sample_of: int | None = None) -> None:
        if jpeg := self.photo(fruit):
            self.sql(
                """INSERT INTO photo VALUES (?, ?, ?)
                   ON CONFLICT (fruit) DO UPDATE SET sample_of = coalesce(excluded.sample_of, sample_of)""",
                [fruit, sample_of, jpeg],
            )

    def close(self) -> None:
        self._database.close()


def explained(records: Path, error: sqlite3.DatabaseError) -> FileError:
    if is_damage(error):
        return report_damage(records)
    return FileError(records, f"the records cannot be read or written ({error}); check the disk")


@contextmanager
def open_book(records: Path, mending: bool = False) -> Iterator[Book]:
    """Damage may show in any statement, and becomes an error for people."""
    try:
        with closing(Book(records, mending)) as book:
            yield book
    except sqlite3.DatabaseError as error:
        raise explained(records, error) from error
