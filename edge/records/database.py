"""The records file and its schema."""

import sqlite3
from pathlib import Path

from edge.errors import FileError

FILE_NAME = "records.sqlite"

# Step N takes a file from schema version N to N + 1. A released step never changes.
MIGRATIONS = (
    """
    CREATE TABLE run (
        id INTEGER PRIMARY KEY,
        started REAL NOT NULL,          -- Unix time
        model TEXT NOT NULL             -- the start of the model file's SHA-256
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
        ripeness REAL,
        value REAL,
        diameter_mm REAL,
        lane INTEGER,
        views INTEGER NOT NULL,
        touching INTEGER NOT NULL,
        gate INTEGER,                   -- its pin, if a gate takes this fruit
        outcome TEXT NOT NULL           -- due, then fired or missed; passed where no gate takes it
    );
    """,
)


def connect(folder: Path, create: bool = False) -> sqlite3.Connection:
    path = folder / FILE_NAME
    if create:
        folder.mkdir(parents=True, exist_ok=True)
    elif not path.exists():
        raise FileError(path, "there are no records yet; `ripeline run` makes them")
    database = sqlite3.connect(path)
    try:
        version = database.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            raise FileError(path, f"these records are in a newer format ({version}); upgrade Ripeline")
        database.execute("PRAGMA journal_mode = WAL")  # readers never hold up the station
        database.execute("PRAGMA synchronous = FULL")
        for number, step in enumerate(MIGRATIONS[version:], version + 1):
            database.executescript(f"BEGIN; {step}; PRAGMA user_version = {number}; COMMIT")
    except sqlite3.DatabaseError as error:
        database.close()
        raise FileError(path, f"the records cannot be opened ({error}); move the file aside") from error
    return database
