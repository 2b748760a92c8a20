"""Writing down each fruit, and what became of it, without ever making the station wait."""

import json
import math
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from edge.errors import FileError
from edge.fruit import GradedFruit
from edge.records.calendar import Calendar
from edge.records.crops import WAITING, CropStore
from edge.records.database import FILE_NAME
from edge.records.folder import open_for_writing, set_aside
from edge.records.settings import CropSettings

if TYPE_CHECKING:
    import numpy as np

T = TypeVar("T")

BATCH_S = 0.25  # how long a change that no gate is waiting for may wait for company
STALLED_S = 30.0
_SETTLE = "UPDATE fruit SET outcome = :outcome, advice = coalesce(:advice, advice) WHERE id = :id"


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
        self._database = self._with_room(lambda: open_for_writing(folder))
        self.run, self.committed = self._with_room(lambda: self._begin_run(model_id, card or {}))
        self.next_id = self.committed + 1

        self._changes: deque[_Change] = deque()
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

    def settle(self, fruit_id: int, fired: bool, advice: str | None = None) -> None:
        """`advice` says why its gate stayed shut."""
        outcome = "fired" if fired else "missed"
        self._queue(_Change(_SETTLE, {"id": fruit_id, "outcome": outcome, "advice": advice}))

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
            self._database.close()
        if self._failure and type(self._failure.__cause__) is sqlite3.DatabaseError:
            set_aside(self._folder)  # damage that the check at the start did not reach
        self.check()

    def _queue(self, change: _Change) -> None:
        self._queued += 1
        self._changes.append(change)

    def _begin_run(self, model_id: str, card: Mapping[str, Any]) -> tuple[int, int]:
        self._database.execute("PRAGMA wal_autocheckpoint = 250")  # short, since gates wait behind them
        self._database.execute("PRAGMA journal_size_limit = 4000000")
        with self._database as database:
            database.execute("UPDATE fruit SET outcome = 'interrupted' WHERE outcome = 'due'")
            values = self.calendar.now(), model_id, _json(card)
            run = database.execute("INSERT INTO run (started, model, card) VALUES (?, ?, ?)", values)
            return run.lastrowid or 0, database.execute("SELECT max(id) FROM fruit").fetchone()[0] or 0

    def _work(self) -> None:
        while not self._failure and (self._changes or not self._closing):
            self._hurry.wait(BATCH_S)
            self._hurry.clear()
            if not (batch := [self._changes.popleft() for _ in range(len(self._changes))]):
                continue
            self._writing_since = time.monotonic()
            try:
                self._with_room(partial(self._commit, batch))
            except Exception as error:  # `check` raises it in the station's own thread
                self._failure = error
            self._writing_since = None
            with self._progress:
                self._progress.notify_all()

    def _commit(self, batch: list[_Change]) -> None:
        with self._database as database:
            for change in batch:
                database.execute(change.statement, change.row)
        self.committed = max(self.committed, *(change.row["id"] for change in batch))
        for change in batch:
            if change.picture is not None:
                self._crops.keep(change.row["id"], change.picture)
        self._written += len(batch)

    def _with_room(self, write: Callable[[], T]) -> T:
        """When space runs short, crops go first."""
        try:
            return write()
        except (sqlite3.DatabaseError, FileError) as error:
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


def _number(share: float) -> float:
    """SQLite would store NaN as NULL, and JSON has no word for it."""
    return float(share) if math.isfinite(share) else 0.0
