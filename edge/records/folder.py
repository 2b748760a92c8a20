"""Taking charge of a records folder, whatever state the last run left it in."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

from edge.errors import FileError
from edge.progress import console
from edge.records.database import CROPS_FOLDER, DamagedRecordsError, connect

CHECK_S = 3.0  # a season's records would take minutes to check in full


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


def open_for_writing(folder: Path) -> sqlite3.Connection:
    """A damaged file is set aside, so that a station on its own in a shed still starts."""
    with suppress(DamagedRecordsError):
        database = connect(folder, create=True)
        if _is_sound(database):
            return database
        database.close()
    set_aside(folder)
    return connect(folder, create=True)


def set_aside(folder: Path) -> None:
    aside = next(path for n in count(1) if not (path := folder / f"damaged-{n}").exists())
    aside.mkdir()
    for path in [*folder.glob(CROPS_FOLDER), *folder.glob("*.sqlite*")]:  # lots refer to its ids
        path.rename(aside / path.name)
    console.print(f"The records were damaged. They are now in {aside}, and new ones are begun.")


def _is_sound(database: sqlite3.Connection) -> bool:
    deadline = time.monotonic() + CHECK_S
    database.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
    try:
        return database.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
    except sqlite3.OperationalError:  # out of time
        return True
    except sqlite3.DatabaseError:
        return False
    finally:
        database.set_progress_handler(None, 0)
