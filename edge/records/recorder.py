"""Writing down each fruit, and what became of it."""

import json
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from edge.fruit import Fruit
from edge.records.database import connect

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True)
class Entry:
    """One fruit as a station met it."""

    fruit: Fruit
    picture: "np.ndarray | None" = None  # RGB, cut from its best view
    views: int = 1  # 0: there was no time to look at it
    lane: int | None = None
    touching: bool = False  # so close to another that no gate can part them


class Recorder:
    def __init__(self, folder: Path, model_id: str) -> None:
        self._database = connect(folder, create=True)
        with self._database:
            cursor = self._database.execute("INSERT INTO run (started, model) VALUES (?, ?)", (time.time(), model_id))
        self.run = cursor.lastrowid or 0

    def add(self, entry: Entry, gate: int | None) -> int:
        """Returns the row's id once it is on disk."""
        fruit = entry.fruit
        row = {
            "run": self.run,
            "time": time.time(),
            "label": fruit.label,
            "confidence": fruit.confidence,
            "status": fruit.status,
            "probabilities": json.dumps(
                {name: round(share, 4) for name, share in fruit.probabilities.items()}
            ),
            "ripeness": fruit.ripeness,
            "value": fruit.value,
            "diameter_mm": fruit.diameter_mm,
            "lane": entry.lane,
            "views": entry.views,
            "touching": entry.touching,
            "gate": gate,
            "outcome": "missed" if not entry.views else "passed" if gate is None else "due",
        }
        with self._database:
            statement = f"INSERT INTO fruit ({', '.join(row)}) VALUES (:{', :'.join(row)})"
            return self._database.execute(statement, row).lastrowid or 0

    def settle(self, fruit_id: int, fired: bool) -> None:
        with self._database:
            self._database.execute(
                "UPDATE fruit SET outcome = ? WHERE id = ?", ("fired" if fired else "missed", fruit_id)
            )

    def close(self) -> None:
        self._database.close()
