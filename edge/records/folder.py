"""Taking charge of a records folder."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from edge.errors import FileError


@contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    """One station at a time. SQLite's lock is portable, needs no space, and dies with its process."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "station.lock").touch()
    with closing(sqlite3.connect(folder / "station.lock", timeout=1)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            cause = "a station is running on these records; stop it first"
            raise FileError(folder, f"{cause} (on a board: sudo systemctl stop ripeline)") from error
        yield
