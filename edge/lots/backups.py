"""Copying a records folder, and putting back from a copy whatever the folder lacks."""

import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from edge.errors import FileError
from edge.files import is_same_file, write_whole
from edge.lots.book import Book, Moment, explained, open_book
from edge.lots.lineage import contradict
from edge.lots.lot import DETAILS
from edge.lots.mending import close_lots_that_lost_their_end, mend
from edge.lots.notices import FRUIT_LOST, LOTS_LOST, dismiss, notices
from edge.lots.schema import BOOK
from edge.progress import progress
from edge.records.database import CROPS_FOLDER, RECORDS
from edge.records.folder import sole_use
from edge.records.marks import FRUIT_MARK, LOTS_MARK, Mark
from edge.records.salvage import DAMAGED_FOLDER, new_folder
from edge.records.schema import Schema, column_names

# The book comes first, so that it names no fruit that the records' copy lacks.
_DATABASES = (BOOK, RECORDS)
_OTHER_FILES = ("calibration.json", f"{CROPS_FOLDER}/*/*.jpg")
# The fruit or lots that the backup has heard of more lately than the folder has.
_LATER_IN_BACKUP = """
    SELECT {0} FROM (SELECT {0}, max(id) AS theirs FROM backup.change GROUP BY {0})
    LEFT JOIN (SELECT {0}, max(id) AS ours FROM main.change GROUP BY {0}) USING ({0})
    WHERE theirs > coalesce(ours, 0)
""".format


@dataclass(frozen=True)
class Holdings:
    fruit: int
    lots: int
    set_aside: Path | None = None  # other records that were in the way of a restore


def back_up(records: Path, backup: Path) -> Holdings:
    """The station may be running. The backup is itself a records folder, and appears only when whole."""
    if backup.exists() and (not backup.is_dir() or any(backup.iterdir())):
        raise FileError(backup, "it exists already; give each backup a new folder, named for its date")
    backup.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".backup-", dir=backup.parent) as scratch:
        (partial := Path(scratch) / "records").mkdir()
        with open_book(records):  # it refuses what is damaged, which would pass for a good backup
            for name in (schema.file_name for schema in _DATABASES):
                with (
                    closing(sqlite3.connect(records / name)) as source,
                    closing(sqlite3.connect(partial / name)) as copy,
                ):
                    source.backup(copy)
                    if copy.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                        raise sqlite3.DatabaseError(name)
        _copy_missing(records, partial)
        held = _holdings(partial)
        partial.replace(backup)
    return held


def restore(backup: Path, records: Path, now: Moment) -> Holdings:
    """Returns what was put back. Nothing newer is lost, and the backup is only read."""
    if not (backup / RECORDS.file_name).is_file():
        raise FileError(
            backup, f"it has no {RECORDS.file_name}; give a folder from `ripeline backup` or `pull`"
        )
    if is_same_file(backup, records):
        raise FileError(backup, "these are the station's own records; give a backup of them")
    with sole_use(records), TemporaryDirectory(prefix=".restore-", dir=records) as scratch:
        for path in backup.glob("*.sqlite*"):
            shutil.copyfile(path, Path(scratch) / path.name)
        mend(Path(scratch), now)
        if Mark(records / FRUIT_MARK).identity is None and not any(records.glob("*.sqlite*")):
            _take_identity(records, Path(scratch))
        mend(records, now)
        aside = _make_way(records, Path(scratch), now)
        before = _holdings(records)
        try:
            _merge(records, Path(scratch))
        except sqlite3.DatabaseError as error:
            raise explained(records, error) from error
        with open_book(records) as book, book.writing():
            _settle(book)
        _copy_missing(backup, records)
        after = _holdings(records)
    return Holdings(after.fruit - before.fruit, after.lots - before.lots, aside)


def _take_identity(records: Path, backup: Path) -> None:
    """For the records that are made next."""
    Mark(records / FRUIT_MARK).note(Mark(backup / FRUIT_MARK).identity or "", {})


def _make_way(records: Path, backup: Path, now: Moment) -> Path | None:
    """Records that were begun afresh give the backup's numbers to other fruit, so cannot be joined to it."""
    if not any(contradict(records / schema.file_name, backup / schema.file_name) for schema in _DATABASES):
        return None
    aside = new_folder(records, "replaced")
    for pattern in (CROPS_FOLDER, f"{DAMAGED_FOLDER}-*", FRUIT_MARK, LOTS_MARK, "*.sqlite*"):
        for path in records.glob(pattern):
            path.rename(aside / path.name)
    _take_identity(records, backup)
    mend(records, now)
    return aside


def _merge(records: Path, backup: Path) -> None:
    @contextmanager
    def joined(schema: Schema) -> Iterator[sqlite3.Connection]:
        with closing(schema.open(records / schema.file_name)) as database, database:
            database.execute("ATTACH ? AS backup", [str(backup / schema.file_name)])
            yield database

    with joined(BOOK) as database:
        database.execute("DELETE FROM main.tally")
    with joined(RECORDS) as database:
        _add_rows(database, ("run", "fruit"))
    with joined(BOOK) as database:
        later, details = _LATER_IN_BACKUP("fruit"), ", ".join(DETAILS)
        for statement in (
            f"DELETE FROM main.amendment WHERE fruit IN ({later})",
            f"INSERT INTO main.amendment SELECT * FROM backup.amendment WHERE fruit IN ({later})",
            f"""UPDATE main.lot
                SET ({details}) = (SELECT {details} FROM backup.lot AS its WHERE its.id = lot.id)
                WHERE id IN ({_LATER_IN_BACKUP("lot")} INTERSECT SELECT id FROM backup.lot)""",
            """DELETE FROM main.lot WHERE (damaged OR closed IS NULL)
               AND id IN (SELECT id FROM backup.lot WHERE closed AND damaged IS NULL)""",
            """INSERT INTO main.written_off SELECT * FROM backup.written_off WHERE true
               ON CONFLICT (name) DO UPDATE SET number = max(number, excluded.number)""",
        ):
            database.execute(statement)
        _add_rows(database, ("lot", "change", "photo"))


def _add_rows(database: sqlite3.Connection, tables: Iterable[str]) -> None:
    for table in tables:
        columns = ", ".join(column_names(database, table))
        database.execute(
            f"INSERT OR IGNORE INTO main.{table} ({columns}) SELECT {columns} FROM backup.{table}"
        )


def _settle(book: Book) -> None:
    """A lot that was open in the backup may have been closed, or amended, in a part that is still lost."""
    close_lots_that_lost_their_end(book)
    is_whole = {
        name: book.value(f"SELECT count(*) FROM {name}") == book.highest(name)
        for name in ("fruit", "lot", "change")
    }
    book.sql("UPDATE lot SET damaged = ? WHERE closed IS NULL", [None if is_whole["change"] else 1])
    made_good = {FRUIT_LOST: is_whole["fruit"], LOTS_LOST: is_whole["lot"] and is_whole["change"]}
    for notice in notices(book):
        if made_good.get(notice.words):
            dismiss(book, notice.id)


def _copy_missing(source: Path, target: Path) -> None:
    names = [path.relative_to(source) for pattern in _OTHER_FILES for path in source.glob(pattern)]
    missing = [name for name in names if not (target / name).exists()]
    for name in progress(missing, "Copying photos", len(missing)) if missing else ():
        try:
            content = (source / name).read_bytes()
        except FileNotFoundError:  # the station has just made room
            continue
        write_whole(target / name, content)


def _holdings(records: Path) -> Holdings:
    with open_book(records) as book:
        return Holdings(book.value("SELECT count(*) FROM fruit"), book.value("SELECT count(*) FROM lot"))
