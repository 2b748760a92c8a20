"""Starting, closing and finding lots. A lot is the fruit graded while it was open."""

import json
import math
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from typing import Any

from edge.errors import RipelineError, suggest
from edge.lots.book import Book, Moment, NotFoundError, OutOfTurnError, folded
from edge.lots.rules import packed, unpacked
from edge.lots.samples import keep_samples
from edge.lots.tally import Stretch, Tally, count
from edge.lots.verdict import Evidence, Verdict, judge

LONGEST = {"name": 100, "supplier": 100, "block": 100, "note": 2000}
DETAILS = (*LONGEST, "weight_t")
LOT_OF_FRUIT = """
    SELECT CASE WHEN last_fruit IS NULL OR fruit.id <= last_fruit THEN lot.id END FROM lot
    WHERE after_fruit < fruit.id ORDER BY after_fruit DESC, lot.id DESC LIMIT 1
"""


@dataclass(frozen=True)
class Lot:
    id: int
    name: str
    supplier: str
    block: str
    note: str
    weight_t: float | None
    started: datetime  # in the time zone of whoever started it
    closed: datetime | None
    clock_set: bool
    rules: dict[str, Any]
    stretch: Stretch
    at_closing: dict[str, Any] | None
    damaged: bool  # its corrections, or its closing, may have been lost

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Lot":
        zone = timezone(timedelta(minutes=row["utc_offset_min"]))
        return cls(
            id=row["id"],
            **{name: row[name] for name in DETAILS},
            started=datetime.fromtimestamp(int(row["started"]), zone),
            closed=None if row["closed"] is None else datetime.fromtimestamp(int(row["closed"]), zone),
            clock_set=bool(row["clock_set"]),
            rules=unpacked(row["rules"]),
            stretch=Stretch.of(row),
            at_closing=json.loads(row["at_closing"] or "null"),
            damaged=bool(row["damaged"]),
        )

    def verdict(self, book: Book, tally: Tally) -> Verdict:
        classes, lost = tally.by("class"), self.damaged or bool(tally.lost)
        graded_by = [book.model(int(run)).grades for run in tally.by("run")]
        # A correction may use a later model's class, which could be a new name for a limited one.
        for name in classes.keys() - {name for known in graded_by for name in known}:
            latest = (book.model(run).grades for (run,) in book.sql("SELECT id FROM run ORDER BY id DESC"))
            if knowing := next((known for known in latest if name in known), None):
                graded_by.append(knowing)
            else:  # a person added it, and no limit says where it belongs: to them it is as unsure fruit
                del classes[name]
        limits, added = self.rules["limits"], tally.by("class").keys() - classes.keys()
        fitting = {
            place: tally.fitting(place, limits[place]["classes"], added) for place in self.stretch.conditions
        }
        return judge(self.rules, Evidence(classes, tally.fruit, graded_by, self.weight_t, lost, fitting))

    def as_json(self) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) for name in ("id", *DETAILS, "clock_set")},
            "started": self.started.isoformat(),
            "closed": self.closed and self.closed.isoformat(),
        }


def start_lot(
    book: Book,
    details: Mapping[str, Any],
    rules: Mapping[str, Any],
    now: Moment,
    utc_offset_min: int | None = None,
) -> Lot:
    row = _checked({**dict.fromkeys(DETAILS), **details})
    if utc_offset_min is None:
        utc_offset_min = (datetime.now().astimezone().utcoffset() or timedelta()) // timedelta(minutes=1)
    with book.writing():
        if open_lot(book):
            raise OutOfTurnError("a lot is already open; close it first")
        row |= {
            "id": book.highest("lot") + 1,
            "started": now.seconds,
            "clock_set": now.clock_set,
            "utc_offset_min": utc_offset_min,
            "rules": packed(rules),
            "after_fruit": book.last_fruit(),
        }
        book.sql(f"INSERT INTO lot ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
    return find_lot(book, row["id"])


def close_lot(book: Book, now: Moment, number: int | None = None) -> Lot:
    with book.writing():
        lot = open_lot(book) if number is None else find_lot(book, number)
        if lot is None or lot.closed:
            raise OutOfTurnError("that lot is closed already" if lot else "no lot is open; start one first")
        book.sql(
            "UPDATE lot SET last_fruit = ?, closed = ? WHERE id = ?", [book.last_fruit(), now.seconds, lot.id]
        )
        lot = find_lot(book, lot.id)
        verdict = lot.verdict(book, count(book, lot.stretch))
        at_closing = {"result": verdict.result, "deduction_percent": verdict.deduction_percent}
        book.sql("UPDATE lot SET at_closing = ? WHERE id = ?", [json.dumps(at_closing), lot.id])
        keep_samples(book, lot.id, lot.stretch)
    return find_lot(book, lot.id)


def edit_lot(book: Book, number: int, details: Mapping[str, Any], now: Moment) -> Lot:
    with book.writing():
        lot = find_lot(book, number)
        for name, value in _checked(details).items():
            if value != getattr(lot, name):
                book.sql(f"UPDATE lot SET {name} = ? WHERE id = ?", [value, lot.id])
                log_change(book, now, lot, name, getattr(lot, name), value)
    return find_lot(book, number)


def log_change(
    book: Book, now: Moment, lot: Lot | None, what: str, was: object, became: object, fruit: int | None = None
) -> None:
    number, after_closing = book.highest("change") + 1, bool(lot and lot.closed)
    row = number, now.seconds, lot and lot.id, after_closing, fruit, what, was, became
    book.sql("INSERT INTO change VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)


def find_lot(book: Book, number: int | None = None) -> Lot:
    """By default, the latest."""
    query = "SELECT * FROM lot WHERE id = coalesce(?, (SELECT max(id) FROM lot))"
    if row := book.sql(query, [number]).fetchone():
        return Lot.from_row(row)
    raise NotFoundError("there is no such lot")


def open_lot(book: Book) -> Lot | None:
    row = book.sql("SELECT * FROM lot ORDER BY id DESC LIMIT 1").fetchone()
    return Lot.from_row(row) if row and row["closed"] is None else None


def list_lots(
    book: Book, most: int, before: int | None = None, containing: str = "", among: Sequence[int] | None = None
) -> list[Lot]:
    """Newest first. `containing` is looked for in the name, supplier and block."""
    query = """
        SELECT * FROM lot WHERE (:before IS NULL OR id < :before)
        AND (:among = 'null' OR id IN (SELECT value FROM json_each(:among)))
        AND instr(folded(name) || char(10) || folded(supplier) || char(10) || folded(block), :containing)
        ORDER BY id DESC LIMIT :most
    """
    wanted = {"before": before, "among": json.dumps(among), "containing": folded(containing), "most": most}
    return [Lot.from_row(row) for row in book.sql(query, wanted)]


def _checked(details: Mapping[str, Any]) -> dict[str, Any]:
    for name in details:
        if name not in DETAILS:
            raise RipelineError(f'a lot has no "{name[:40]}"; {suggest(name, DETAILS)}')
    checked = {name: _weight(v) if name == "weight_t" else _text(name, v) for name, v in details.items()}
    if checked.get("name") == "":
        raise RipelineError("a lot needs a name, such as its ticket or lorry number")
    return checked


def _text(name: str, value: object) -> str:
    if not isinstance(value, str | int | None):
        raise RipelineError(f"a lot's {name} is text")
    text = "" if value is None else str(value).replace("\0", "").strip().encode(errors="replace").decode()
    if len(text) > LONGEST[name]:
        raise RipelineError(f"a lot's {name} has at most {LONGEST[name]} characters; shorten it")
    return text


def _weight(value: object) -> float | None:
    if value is None or not str(value).strip():
        return None
    try:  # many phones' keypads offer no point
        tonnes = float(str(value).replace(",", ".").replace("\N{ARABIC DECIMAL SEPARATOR}", "."))
    except ValueError:
        tonnes = math.nan
    if not 0 < tonnes < 1000:
        raise RipelineError("give the weight in tonnes, such as 4.5")
    return tonnes
