"""Finding damage in a database, and making a new one of all that can be read. The old one is kept."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from itertools import count, groupby
from pathlib import Path

from edge.errors import FileError
from edge.progress import console
from edge.records.leaves import rows_in
from edge.records.schema import DamagedRecordsError, Schema, log_of

CHECK_S = 3.0  # a season's records would take minutes to check in full
DAMAGE_SEEN = ".damage-seen"  # whoever meets damage leaves this, and the next check has no time limit
DAMAGED_FOLDER = "damaged"
_STORED_AS = {"INTEGER": (int,), "INT": (int,), "REAL": (int, float), "TEXT": (str,), "BLOB": (bytes,)}


def report_damage(folder: Path) -> DamagedRecordsError:
    with suppress(OSError):
        (folder / DAMAGE_SEEN).touch()
    return DamagedRecordsError(folder)


def make_sound(folder: Path, schemas: Sequence[Schema]) -> None:
    """No one else may have these files open. If it is cut off, the next call carries on."""
    patience_s = float("inf") if (folder / DAMAGE_SEEN).exists() else CHECK_S
    for schema in schemas:
        path = folder / schema.file_name
        _swap_in(path)
        if not _is_sound(path, schema, patience_s):
            console.print(f"{path} is damaged. Keeping all that can be read.")
            with replacing(path) as new, closing(schema.open(new)) as database, database:
                _refill(database, schema, path)
    (folder / DAMAGE_SEEN).unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a path at which to make a database. Once it is whole, it takes the place of `path`."""
    partial = path.with_name(f".{path.name}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    for left_over in _files_of(partial):
        left_over.unlink()
    try:
        yield partial
    except sqlite3.OperationalError as error:
        raise FileError(path, f"a sound copy of it cannot be made ({error}); free some space") from error
    partial.rename(_next(path))
    _swap_in(path)


def set_aside(path: Path) -> None:
    aside = new_folder(path.parent, DAMAGED_FOLDER)
    for file in _files_of(path):
        file.rename(aside / file.name)


def new_folder(parent: Path, name: str) -> Path:
    folder = next(path for number in count(1) if not (path := parent / f"{name}-{number}").exists())
    folder.mkdir()
    return folder


def _swap_in(path: Path) -> None:
    if _next(path).exists():
        set_aside(path)
        _next(path).rename(path)


def _next(path: Path) -> Path:
    return path.with_name(f".{path.name}.next")


def _files_of(path: Path) -> list[Path]:
    return [file for file in (path, log_of(path), Path(f"{path}-shm")) if file.exists()]


def _is_sound(path: Path, schema: Schema, patience_s: float) -> bool:
    if not _files_of(path):
        return True
    try:
        with closing(schema.open(path)) as database:
            deadline = time.monotonic() + patience_s
            database.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
            return database.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
    except sqlite3.OperationalError:  # out of time
        return True
    except (sqlite3.DatabaseError, DamagedRecordsError):
        return False


def _refill(database: sqlite3.Connection, schema: Schema, damaged: Path) -> None:
    """The pages that say whose a leaf is may be the ruined ones, so a row's types tell its table."""
    names = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
    tables = {name: database.execute(f"PRAGMA table_info({name})").fetchall() for name in names}

    @cache
    def insert_for(types: tuple[type, ...]) -> tuple[str, int] | None:
        """The statement, and the columns that it takes after the rowid."""
        for table, columns in tables.items():
            if (len(types) <= len(columns) or table in schema.added_columns) and _suits(types, columns):
                stored = [name for _, name, *_ in columns[: len(types)]]
                # Of two columns that name the rowid, SQLite takes the last.
                listed, blanks = ", ".join([*stored, "rowid"]), ", ".join("?" * (len(stored) + 1))
                return f"INSERT OR IGNORE INTO {table} ({listed}) VALUES ({blanks})", len(stored)
        return None

    for name in tables:
        database.execute(f"DELETE FROM {name}")  # what a new file starts with
    for insert, rows in groupby(rows_in(damaged), lambda row: insert_for(tuple(map(type, row[1])))):
        if insert:
            database.executemany(insert[0], ([*values[: insert[1]], rowid] for rowid, values in rows))


def _suits(types: Sequence[type], columns: Sequence[tuple]) -> bool:
    for index, _, declared, required, _, is_key in columns:
        kind = types[index] if index < len(types) else type(None)
        if is_key and declared == "INTEGER":
            suits = kind is type(None)
        else:
            suits = not required if kind is type(None) else kind in _STORED_AS.get(declared, (kind,))
        if not suits:
            return False
    return True
