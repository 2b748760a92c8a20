"""Writing down each fruit, and what became of it, without ever making the station wait."""

import json
import math
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from edge.errors import FileError
from edge.fruit import Box, GateResult, GradedFruit, in_pixels
from edge.records.calendar import Calendar
from edge.records.crops import WAITING, CropStore
from edge.records.database import FILE_NAME, connect
from edge.records.marks import FRUIT_MARK, Mark
from edge.records.salvage import replacing, report_damage
from edge.records.schema import is_damage
from edge.records.settings import CropSettings
from edge.records.watch import FileWatch

if TYPE_CHECKING:
    import numpy as np

T = TypeVar("T")

BATCH_S = 0.25  # how long a change that no gate is waiting for may wait for company
STALLED_S = 30.0
GONE = "it was deleted or replaced, so the station has stopped; its rows are saved, so start it again"
_SETTLE = (
    "UPDATE fruit SET outcome = :outcome, held = :held, advice = coalesce(:advice, advice) WHERE id = :id"
)


@dataclass(frozen=True)
class _Change:
    statement: str
    row: dict[str, Any]
    picture: "np.ndarray | None" = None


class Recorder:
    """A thread commits the changes. A fruit is on disk once its id is at most `committed`."""

    def __init__(
        self,
        folder: Path,
        model_id: str,
        card: Mapping[str, Any] | None = None,
        crops: CropSettings | None = None,
    ) -> None:
        self._folder, self.calendar = folder, Calendar(folder)
        self._crops = CropStore(folder, crops or CropSettings())
        self._database = self._with_room(lambda: connect(folder, create=True))
        self._mark, self._identity = Mark(folder / FRUIT_MARK), self._value("SELECT id FROM identity")
        self.run, self.committed = self._with_room(lambda: self._begin_run(model_id, card or {}))
        self.next_id = self.committed + 1
        self._watch = FileWatch(folder / FILE_NAME)
        self._note_numbers()

        self._changes: deque[_Change] = deque()
        self._whole = threading.RLock()  # held while changes that belong in one commit are queued
        self._queued = self._written = 0
        self._writing_since: float | None = None
        self._failure: Exception | None = None
        self._closing = False
        self._hurry, self._progress = threading.Event(), threading.Condition()
        self._thread = threading.Thread(target=self._work, name="records", daemon=True)
        self._crops.start()
        self._thread.start()

    def add(self, graded: GradedFruit) -> int:
        """Returns the fruit's id."""
        fruit, gate, fruit_id = graded.fruit, graded.gate, self.next_id
        self.next_id += 1
        row = {
            "id": fruit_id,
            "run": self.run,
            "time": self.calendar.now(),
            "clock_set": self.calendar.is_set,
            "label": fruit.label,
            "confidence": _number(fruit.confidence),
            "status": fruit.status,
            "probabilities": _json({name: round(_number(p), 4) for name, p in fruit.probabilities.items()}),
            "advice": fruit.advice,
            **{name: float(amount) for name, amount in fruit.measures.items()},
            "blemish_outlines": _outlines(graded),
            "sensors": _json(graded.sensors) if graded.sensors else None,
            "lane": graded.lane and int(graded.lane),
            "shot": graded.shot,
            "views": graded.views,
            "touching": bool(graded.touching),
            "calibrated": graded.calibrated,
            "gate": gate,
            "outcome": "missed" if not graded.views else "passed" if gate is None else "due",
        }
        statement = f"INSERT INTO fruit ({', '.join(row)}) VALUES (:{', :'.join(row)})"
        self._queue(_Change(statement, row, graded.picture if len(self._changes) < 2 * WAITING else None))
        if gate is not None:
            self._hurry.set()
        return fruit_id

    def settle(self, fruit_id: int, result: GateResult, advice: str | None = None) -> None:
        """`advice` says why its gate stayed shut."""
        row = {"id": fruit_id, "outcome": "fired" if result == "fired" else "missed", "advice": advice}
        self._queue(_Change(_SETTLE, row | {"held": result == "held" or None}))

    @contextmanager
    def press(self, key: str | None = None, phone: str | None = None) -> Iterator[int]:
        """The fruit added within reach the disk together, with the page's ticket. Gives their `shot`."""
        with self._whole:
            yield (shot := self.next_id)
            if key:
                ticket = {"key": key, "phone": phone, "shot": shot if self.next_id > shot else None}
                self._queue(_Change("INSERT INTO ticket VALUES (NULL, :key, :phone, :shot)", ticket))
        self.flush()

    def has_ticket(self, key: str) -> bool:
        return bool(self._value("SELECT 1 FROM ticket WHERE key = ?", key))

    def check(self) -> float:
        """Raises if rows can no longer be written. Returns the seconds spent on the current write."""
        if self._failure:
            raise self._failure
        since = self._writing_since
        busy_s = 0.0 if since is None else time.monotonic() - since
        if busy_s > STALLED_S:
            raise FileError(self._folder, "the disk has stopped taking records; check or replace it")
        return busy_s

    def flush(self) -> None:
        """Wait until all that has been queued is on disk."""
        if self._written < self._queued:
            self._hurry.set()
            with self._progress:
                self._progress.wait_for(lambda: self._written == self._queued or self._failure, STALLED_S)
            self.check()
            self._crops.flush()

    def close(self) -> None:
        self._closing = True
        self._hurry.set()
        self._thread.join(STALLED_S)
        if not self._thread.is_alive():
            self._crops.close()
            if self._watch.is_gone():
                self._rescue()
            self._database.close()
        self.check()

    def _rescue(self) -> None:
        with replacing(self._folder / FILE_NAME) as path, closing(sqlite3.connect(path)) as copy:
            self._database.backup(copy)
            self._database.close()

    def _value(self, query: str, *parameters: object) -> Any:
        row = self._database.execute(query, parameters).fetchone()
        return row and row[0]

    def _queue(self, change: _Change) -> None:
        self._queued += 1
        self._changes.append(change)

    def _begin_run(self, model_id: str, card: Mapping[str, Any]) -> tuple[int, int]:
        self._database.execute("PRAGMA wal_autocheckpoint = 250")  # short, since gates wait behind them
        self._database.execute("PRAGMA journal_size_limit = 4000000")
        given_out = self._mark.numbers(self._identity)
        last_run, last_fruit = (
            max(self._value(f"SELECT max(id) FROM {table}") or 0, given_out.get(table, 0))
            for table in ("run", "fruit")
        )
        with self._database as database:
            database.execute("UPDATE fruit SET outcome = 'interrupted' WHERE outcome = 'due'")
            values = last_run + 1, self.calendar.now(), model_id, _json(card), last_fruit
            database.execute(
                "INSERT INTO run (id, started, model, card, after_fruit) VALUES (?, ?, ?, ?, ?)", values
            )
        return last_run + 1, last_fruit

    def _note_numbers(self) -> None:
        self._mark.note(self._identity, {"run": self.run, "fruit": self.committed})

    def _work(self) -> None:
        while not self._failure and (self._changes or not self._closing):
            self._hurry.wait(BATCH_S)
            self._hurry.clear()
            with self._whole:
                batch = [self._changes.popleft() for _ in range(len(self._changes))]
            self._writing_since = time.monotonic()
            try:
                self._with_room(partial(self._commit, batch))
                self._check_file()
                self._acknowledge(batch)
            except Exception as error:  # `check` raises it in the station's own thread
                self._failure = error
            self._writing_since = None
            with self._progress:
                self._progress.notify_all()

    def _commit(self, batch: list[_Change]) -> None:
        with self._database as database:
            for change in batch:
                database.execute(change.statement, change.row)

    def _check_file(self) -> None:
        if self._watch.is_gone():
            raise FileError(self._folder / FILE_NAME, GONE)
        if self._watch.has_shrunk():
            raise report_damage(self._folder)

    def _acknowledge(self, batch: list[_Change]) -> None:
        if (last := max((change.row.get("id", 0) for change in batch), default=0)) > self.committed:
            self.committed = last
            self._note_numbers()
        for change in batch:
            if change.picture is not None:
                self._crops.keep(change.row["id"], change.picture)
        self._written += len(batch)

    def _with_room(self, write: Callable[[], T]) -> T:
        """When space runs short, crops go first."""
        try:
            return write()
        except (sqlite3.DatabaseError, FileError) as error:
            if is_damage(error):
                raise report_damage(self._folder) from error
            if self._crops.make_room():
                return self._with_room(write)
            if isinstance(error, FileError):
                raise
            cause = f"a row cannot be written ({error}), so the station has stopped"
            raise FileError(
                self._folder / FILE_NAME, f"{cause}; free some space, or check the disk"
            ) from error


def _json(fields: Mapping[str, Any]) -> str:
    return json.dumps(dict(fields), ensure_ascii=False)


def _outlines(graded: GradedFruit) -> str | None:
    if graded.picture is None or not graded.blemish_outlines:
        return None
    height, width = graded.picture.shape[:2]
    outlines = in_pixels(graded.blemish_outlines, Box(0, 0, width, height))
    return _json({"width": width, "height": height, "outlines": outlines})


def _number(share: float) -> float:
    """SQLite would store NaN as NULL, and JSON has no word for it."""
    return float(share) if math.isfinite(share) else 0.0
