"""The lot book: lots and corrections, in a file of their own.

The station's records are attached read-only, so nothing done here can hold a lock that it needs.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from edge.errors import FileError, RipelineError
from edge.records import database as records_file

FILE_NAME = "lots.sqlite"

# Step N takes a file from schema version N to N + 1. A released step never changes.
MIGRATIONS = (
    """
    CREATE TABLE source (identity TEXT PRIMARY KEY);  -- of the records that the fruit ids below refer to
    CREATE TABLE lot (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        supplier TEXT NOT NULL,
        block TEXT NOT NULL,
        note TEXT NOT NULL,
        weight_t REAL,
        started REAL NOT NULL,          -- Unix time
        clock_set INTEGER NOT NULL,
        utc_offset_min INTEGER NOT NULL,
        rules TEXT NOT NULL,            -- JSON: the station file's [lots] as the lot began
        after_fruit INTEGER NOT NULL,   -- its fruit are those with a higher id,
        last_fruit INTEGER,             -- up to this one
        closed REAL,
        at_closing TEXT                 -- JSON: the result and deduction then
    );
    CREATE INDEX lot_by_start ON lot (after_fruit);
    CREATE TABLE amendment (            -- what now stands in place of the model's grade
        fruit INTEGER PRIMARY KEY,
        correction TEXT,
        undone INTEGER NOT NULL
    );
    CREATE TABLE change (               -- only ever added to
        id INTEGER PRIMARY KEY,
        time REAL NOT NULL,
        lot INTEGER REFERENCES lot,
        after_closing INTEGER NOT NULL,
        fruit INTEGER,
        what TEXT NOT NULL,             -- grade, undone, restored, or the name of one of a lot's details
        was,
        became
    );
    CREATE INDEX change_by_lot ON change (lot, after_closing);
    CREATE TABLE photo (                -- copies, since the station prunes its own
        fruit INTEGER PRIMARY KEY,
        sample_of INTEGER REFERENCES lot,
        jpeg BLOB NOT NULL
    );
    CREATE INDEX photo_by_lot ON photo (sample_of);
    CREATE TABLE tally (                -- the model's grades counted so far; safe to empty
        stretch TEXT PRIMARY KEY,
        last_fruit INTEGER NOT NULL,
        counts TEXT NOT NULL
    );
    """,
)


class NotFoundError(RipelineError):
    """No lot or fruit has that number."""


class OutOfTurnError(RipelineError):
    """The request is sound, but not while things stand as they do."""


@dataclass(frozen=True)
class Moment:
    seconds: float  # Unix time
    clock_set: bool = True


@dataclass(frozen=True)
class Model:
    """A model as the records describe it."""

    id: str = ""
    name: str = ""
    classes: list[str] = field(default_factory=list)
    ordered: bool = False
    target: str | None = None
    scores: dict[str, Any] = field(default_factory=dict)


class Book:
    """One thread's connection."""

    def __init__(self, records: Path) -> None:
        self.records = records
        fruit_file = records / records_file.FILE_NAME
        if not fruit_file.exists():
            raise FileError(fruit_file, "there are no records yet; `ripeline run` makes them")
        self._database = records_file.open_versioned(records / FILE_NAME, MIGRATIONS)
        self._database.row_factory = sqlite3.Row
        self.sql = self._database.execute
        self.sql("PRAGMA wal_autocheckpoint = 1")  # so that a copy of the one file holds everything
        try:
            self._attach(fruit_file)
        except BaseException:
            self.close()
            raise

    def _attach(self, fruit_file: Path) -> None:
        try:
            self.sql("ATTACH ? AS records", [f"{fruit_file.resolve().as_uri()}?mode=ro"])
            version = self.value("PRAGMA records.user_version")
        except sqlite3.DatabaseError as error:
            raise FileError(fruit_file, f"the records cannot be opened ({error})") from error
        if version != len(records_file.MIGRATIONS):
            raise FileError(fruit_file, f"these records are in format {version}; use the station's Ripeline")
        identity = self.value("SELECT id FROM identity")
        if self.value("SELECT identity FROM source") is None:
            with self.writing():
                self.sql("INSERT OR IGNORE INTO source VALUES (?)", [identity])
        if self.value("SELECT identity FROM source") != identity:
            raise FileError(
                self.records / FILE_NAME, f"it belongs with an earlier {fruit_file.name}; move it aside too"
            )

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

    def last_fruit(self) -> int:
        return self.value("SELECT max(id) FROM fruit") or 0

    def model(self, run: int | None = None) -> Model:
        """The model of one run of the station, by default the latest."""
        query = "SELECT model, card FROM run WHERE id = coalesce(?, (SELECT max(id) FROM run))"
        row = self.sql(query, [run]).fetchone()
        if row is None:  # a lot may be started before the station's first run
            return Model()
        card = json.loads(row["card"])
        return Model(
            row["model"], **{each.name: card[each.name] for each in fields(Model) if each.name in card}
        )

    def photo(self, fruit: int) -> bytes | None:
        try:
            return records_file.crop_path(self.records, fruit).read_bytes()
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
