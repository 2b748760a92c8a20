"""Bringing the records and the lot book into step, whatever has happened to their folder."""

from contextlib import closing
from pathlib import Path
from secrets import token_hex

from edge.fruit import CLASS_MARK
from edge.lots.book import Book, Moment, open_book
from edge.lots.notices import FRUIT_LOST, LOTS_LOST, SALVAGED, Notice, give_notice, notices
from edge.lots.schema import BOOK
from edge.records.crops import newest_crop
from edge.records.database import RECORDS, connect
from edge.records.marks import FRUIT_MARK, LOTS_MARK, Mark
from edge.records.salvage import DAMAGED_FOLDER, make_sound, set_aside


def mend(records: Path, now: Moment) -> list[Notice]:
    """For whoever has sole use of the folder. It deletes nothing, and may be cut off at any point."""
    make_sound(records, (RECORDS, BOOK))
    _agree_on_identity(records)
    with open_book(records, mending=True) as book, book.writing():
        book.sql("INSERT OR IGNORE INTO source VALUES (?)", [book.identity])
        before = notices(book)
        _own_up_to_damage(book, now)
        _write_off_fruit(book, now)
        _write_off_lots(book, now)
        if notices(book) != before:
            book.sql("DELETE FROM tally")
        return notices(book)


def _agree_on_identity(records: Path) -> None:
    """Records that must begin again carry on from those that were lost. Another station's book makes way."""
    with closing(BOOK.open(records / BOOK.file_name)) as lots:
        [(source,)] = lots.execute("SELECT max(identity) FROM source")
    marked = Mark(records / FRUIT_MARK).identity or Mark(records / LOTS_MARK).identity
    with closing(connect(records, create=True)) as database, database:
        [(identity, in_use)] = database.execute(
            "SELECT max(id), EXISTS (SELECT 1 FROM run UNION ALL SELECT 1 FROM fruit) FROM identity"
        )
        agreed = identity if identity and in_use else source or marked or identity or token_hex(16)
        if agreed != identity:
            database.execute("DELETE FROM identity")
            database.execute("INSERT INTO identity VALUES (?)", [agreed])
    if source not in (None, agreed):
        set_aside(records / BOOK.file_name)


def _own_up_to_damage(book: Book, now: Moment) -> None:
    for folder in sorted(book.records.glob(f"{DAMAGED_FOLDER}-*")):
        if book.value("SELECT 1 FROM notice WHERE detail = ?", folder.name):
            continue
        give_notice(book, now, SALVAGED, folder.name)
        if not any(folder.glob(f"{BOOK.file_name}*")):
            if gaps := book.value("SELECT max(id) - count(*) FROM fruit"):
                give_notice(book, now, FRUIT_LOST, str(gaps))
            continue
        if book.value("SELECT count(*) FROM change") == book.highest("change"):
            _amend_from_the_log(book)
        else:
            book.sql("UPDATE lot SET damaged = 1 WHERE closed IS NULL")


def _amend_from_the_log(book: Book) -> None:
    """Put back the corrections and undos that damage took."""
    as_graded: dict[int, str] = {}
    standing: dict[int, tuple[str | None, bool]] = {}
    for fruit, what, was, became in book.sql("SELECT fruit, what, was, became FROM change WHERE fruit"):
        is_corrected = became != as_graded.setdefault(fruit, was)
        standing[fruit] = became.removesuffix(CLASS_MARK) if is_corrected else None, what == "undone"
    for fruit, (correction, undone) in standing.items():
        if correction or undone:
            book.sql("INSERT OR IGNORE INTO amendment VALUES (?, ?, ?)", [fruit, correction, undone])


def _write_off_fruit(book: Book, now: Moment) -> None:
    """Their numbers are never given out again, and their lots count them as lost."""
    mark = Mark(book.records / FRUIT_MARK)
    marked_run = mark.numbers(book.identity).get("run", 0)
    last_row, last = (
        book.value("SELECT max(id) FROM fruit") or 0,
        max(book.last_fruit(), newest_crop(book.records)),
    )
    is_older_copy = marked_run > (book.value("SELECT max(id) FROM run") or 0)
    if last > (last_row if is_older_copy else book.highest("fruit")):
        give_notice(book, now, FRUIT_LOST, f"#{last_row + 1} - #{last}")
        book.sql("REPLACE INTO written_off VALUES ('fruit', ?)", [last])
    if is_older_copy:
        book.sql("DELETE FROM tally")
    last_run = book.value("SELECT run FROM fruit ORDER BY id DESC") or 0
    mark.note(book.identity, {"run": max(last_run, marked_run), "fruit": last})


def _write_off_lots(book: Book, now: Moment) -> None:
    if not (shortfall := book.shortfall()):
        return
    lost_lots = f"#{book.highest('lot') + 1} - #{shortfall['lot']}" if "lot" in shortfall else ""
    give_notice(book, now, LOTS_LOST, lost_lots)
    for name, number in shortfall.items():
        book.sql("REPLACE INTO written_off VALUES (?, ?)", [name, number])
    book.sql("UPDATE lot SET damaged = 1 WHERE closed IS NULL")
    close_lots_that_lost_their_end(book)


def close_lots_that_lost_their_end(book: Book) -> None:
    """Left open, such a lot would take in the loads after it. It keeps the fruit known to be its."""
    book.sql(
        """UPDATE lot SET damaged = 1, closed = started,
               last_fruit = coalesce((SELECT max(fruit) FROM change WHERE change.lot = lot.id), after_fruit)
           WHERE closed IS NULL AND (id <= ? OR id < ?)""",
        [book.highest("closed"), book.highest("lot")],
    )
