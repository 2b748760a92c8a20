"""Opening one of a station's SQLite files, and adding what this release needs to it."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from edge.errors import FileError

FORMAT_VERSION = 1
DAMAGED = "the records are damaged; restart the station, which keeps all that can be read"


class DamagedRecordsError(FileError):
    def __init__(self, path: Path | str, cause: str = DAMAGED) -> None:
        super().__init__(path, cause)


@dataclass(frozen=True)
class Schema:
    """It only ever grows, and earlier releases pass the additions by. So a board can always go back one."""

    file_name: str
    parts: Mapping[str, str]  # each table and index, by name. A released one never changes.
    added_columns: Mapping[str, Mapping[str, str]]  # by table, in the order in which they were added
    patience_s: float = 5  # for another writer to finish

    def open(self, path: Path) -> sqlite3.Connection:
        """Makes the file if there is none. Several processes may do so at once."""
        if is_emptied(path):
            raise DamagedRecordsError(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with ExitStack() as on_failure:
                address = path.resolve().as_uri()
                database = sqlite3.connect(address, self.patience_s, uri=True, check_same_thread=False)
                on_failure.callback(database.close)
                if (version := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
                    cause = f"these records are in a newer format ({version}); upgrade Ripeline"
                    raise FileError(path, cause)
                database.execute("PRAGMA journal_mode = WAL")  # readers never hold up the station
                database.execute("PRAGMA synchronous = FULL")
                database.execute("PRAGMA secure_delete = ON")  # or a salvage could bring deleted rows back
                self._grow(database)
                on_failure.pop_all()
        except sqlite3.DatabaseError as error:
            if is_damage(error):
                raise DamagedRecordsError(path) from error
            raise FileError(
                path, f"it cannot be opened ({error}); check the disk and its permissions"
            ) from error
        return database

    def _grow(self, database: sqlite3.Connection) -> None:
        """All or nothing. No row is rewritten."""
        if any(self._lacking(database)):
            with database:
                database.execute("BEGIN IMMEDIATE")
                for statement in self._lacking(database):  # another process may just have done it
                    database.execute(statement)
                database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _lacking(self, database: sqlite3.Connection) -> Iterator[str]:
        present = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
        yield from (statement for name, statement in self.parts.items() if name not in present)
        for table, columns in self.added_columns.items():
            present = set(column_names(database, table))
            for name in (name for name in columns if name not in present):
                yield f"ALTER TABLE {table} ADD COLUMN {name} {columns[name]}"


def column_names(database: sqlite3.Connection, table: str) -> list[str]:
    return [column[1] for column in database.execute(f"PRAGMA table_info({table})")]


def log_of(path: Path) -> Path:
    """SQLite's write-ahead log, which holds the newest rows."""
    return Path(f"{path}-wal")


def is_emptied(path: Path) -> bool:
    """SQLite would take it for a new file, and throw its log away."""
    return path.stat().st_size == 0 if path.exists() else log_of(path).exists()


def is_damage(error: BaseException | None) -> bool:
    """A full disk, a lock and a mistake in a statement all raise subclasses."""
    return type(error) is sqlite3.DatabaseError
