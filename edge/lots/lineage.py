"""How two copies of one of a station's databases stand to each other."""

import sqlite3
from contextlib import closing
from pathlib import Path

from edge.errors import FileError

# By table, the columns that never change once they are filled.
_FIXED = {
    "identity": ("id",),
    "source": ("identity",),
    "fruit": ("time", "label", "confidence"),
    "lot": ("started", "after_fruit", "closed"),
    "change": ("time", "fruit", "what"),
}


def lacks_rows_of(newer: Path, older: Path) -> bool:
    """Whether anything would be lost by putting `newer` in the place of `older`."""
    return _any_row(newer, older, "LEFT JOIN", "older.{0} NOT NULL AND older.{0} IS NOT newer.{0}")


def contradict(one: Path, other: Path) -> bool:
    """Whether they give one number to different things, as those of two stations do."""
    return _any_row(one, other, "JOIN", "older.{0} != newer.{0}", but="closed")


def _any_row(newer: Path, older: Path, join: str, test: str, but: str = "") -> bool:
    try:
        with closing(sqlite3.connect(newer)) as database:
            database.execute("ATTACH ? AS other", [str(older)])
            shared = "SELECT name FROM main.sqlite_master INTERSECT SELECT name FROM other.sqlite_master"
            for table in {name for (name,) in database.execute(shared)} & _FIXED.keys():
                tests = " OR ".join(test.format(column) for column in _FIXED[table] if column != but)
                rows = f"other.{table} AS older {join} main.{table} AS newer ON newer.rowid = older.rowid"
                if database.execute(f"SELECT 1 FROM {rows} WHERE {tests}").fetchone():
                    return True
    except sqlite3.Error as error:
        raise FileError(older, f"it cannot be compared with its new copy ({error}); move it aside") from error
    return False
