"""Counting while no one is looking, so that the first look after a long shift is as quick as any."""

import threading
from contextlib import suppress
from pathlib import Path

from edge.errors import RipelineError
from edge.lots.book import open_book
from edge.lots.lot import open_lot
from edge.lots.tally import Stretch, count

EVERY_S = 30.0


class BackgroundCount:
    """Of the open lot and of this run. The page's process does it, or without a page the station."""

    def __init__(self, records: Path) -> None:
        self._records, self._closing = records, threading.Event()
        threading.Thread(target=self._work, name="counting", daemon=True).start()

    def _work(self) -> None:
        while not self._closing.wait(EVERY_S):
            # Whoever next asks for a count is told what is wrong.
            with suppress(RipelineError), open_book(self._records) as book:
                if lot := open_lot(book):
                    count(book, lot.stretch)
                count(book, Stretch.this_run(book))

    def close(self) -> None:
        self._closing.set()
