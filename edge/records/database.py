"""The records' database, its schema, and where crops lie. The page imports this, so it stays light."""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from edge.errors import FileError
from edge.measures import MEASURES

FILE_NAME = "records.sqlite"
CROPS_FOLDER = "crops"
CROPS_PER_FOLDER = 1000

# Step N takes a file from schema version N to N + 1. A released step never changes. A release refuses any
# version above its own, which would strand a board that goes back to it, so what is only added is no step.
MIGRATIONS = (
    """
    CREATE TABLE identity (id TEXT NOT NULL);  -- tells this file from any that replaces it
    INSERT INTO identity VALUES (lower(hex(randomblob(16))));
    CREATE TABLE run (
        id INTEGER PRIMARY KEY,
        started REAL NOT NULL,          -- Unix time
        model TEXT NOT NULL,            -- the start of the model file's SHA-256
        card TEXT NOT NULL DEFAULT '{}' -- JSON: name, classes, ordered, target, scores, thresholds
    );
    CREATE TABLE fruit (
        id INTEGER PRIMARY KEY,         -- the true order, whatever the clock did
        run INTEGER NOT NULL REFERENCES run,
        time REAL NOT NULL,             -- Unix time
        clock_set INTEGER NOT NULL DEFAULT 1,
        label TEXT NOT NULL,
        confidence REAL NOT NULL,
        status TEXT NOT NULL,           -- ok, unsure or unknown
        probabilities TEXT NOT NULL,    -- JSON, by class name
        advice TEXT,
        ripeness REAL,
        value REAL,
        diameter_mm REAL,
        sensors TEXT,                   -- JSON, by sensor name
        lane INTEGER,
        shot INTEGER,                   -- in the hand: the id of the first fruit of the same press
        views INTEGER NOT NULL,         -- 0: never looked at
        touching INTEGER NOT NULL,
        calibrated INTEGER NOT NULL DEFAULT 0,  -- whether its colours were corrected against a grey card
        gate INTEGER,                   -- its pin, if a gate takes this fruit
        outcome TEXT NOT NULL           -- passed where no gate takes it; else due, then fired or missed,
                                        -- or interrupted if the station died meanwhile
    );
    CREATE INDEX due ON fruit (id) WHERE outcome = 'due'
    """,
)
# Columns that a file gains when it lacks them. Earlier releases name their columns, and so pass these by.
ADDED = {"fruit": dict.fromkeys(MEASURES, "REAL")}


class DamagedRecordsError(FileError):
    pass


def crop_path(folder: Path, fruit_id: int) -> Path:
    """Where a fruit's picture is, if it is still kept."""
    return folder / CROPS_FOLDER / str(fruit_id // CROPS_PER_FOLDER) / f"{fruit_id}.jpg"


def connect(folder: Path, create: bool = False) -> sqlite3.Connection:
    path = folder / FILE_NAME
    if not create and not path.exists():
        raise FileError(path, "there are no records yet; `ripeline run` makes them")
    return open_versioned(path, MIGRATIONS, ADDED)


def open_versioned(
    path: Path, migrations: Sequence[str], added: Mapping[str, Mapping[str, str]] | None = None
) -> sqlite3.Connection:
    """Open or make a database, and bring its schema up to date. Several processes may do so at once."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with ExitStack() as on_failure:
            database = sqlite3.connect(path.resolve().as_uri(), uri=True, check_same_thread=False)
            on_failure.callback(database.close)
            if (version := _version(database)) > len(migrations):
                raise FileError(path, f"these records are in a newer format ({version}); upgrade Ripeline")
            database.execute("PRAGMA journal_mode = WAL")  # readers never hold up the station
            database.execute("PRAGMA synchronous = FULL")
            for number, step in enumerate(migrations[version:], version + 1):
                _migrate(database, number, step)
            for table, columns in (added or {}).items():
                _add_columns(database, table, columns)
            on_failure.pop_all()
    except sqlite3.OperationalError as error:
        raise FileError(path, f"it cannot be opened ({error}); check the disk and its permissions") from error
    except sqlite3.DatabaseError as error:
        raise DamagedRecordsError(path, f"it is damaged ({error}); move it aside") from error
    return database


def _version(database: sqlite3.Connection) -> int:
    return database.execute("PRAGMA user_version").fetchone()[0]


def _add_columns(database: sqlite3.Connection, table: str, columns: Mapping[str, str]) -> None:
    """SQLite rewrites no row for this, so it is as quick for a million as for none."""

    def lacking() -> list[str]:
        present = {column[1] for column in database.execute(f"PRAGMA table_info({table})")}
        return [name for name in columns if name not in present]

    if lacking():
        with database:
            database.execute("BEGIN IMMEDIATE")
            for name in lacking():  # another process may just have done it
                database.execute(f"ALTER TABLE {table} ADD COLUMN {name} {columns[name]}")


def _migrate(database: sqlite3.Connection, number: int, step: str) -> None:
    with database:
        database.execute("BEGIN IMMEDIATE")
        if _version(database) < number:  # another process may just have done it
            statement = ""
            for piece in f"{step}\n; PRAGMA user_version = {number}".split(";"):
                statement += f"{piece};"
                if sqlite3.complete_statement(statement):  # `executescript` would let go of the lock
                    database.execute(statement)
                    statement = ""
