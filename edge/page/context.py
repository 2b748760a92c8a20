"""What every request can reach."""

import threading
from dataclasses import dataclass, field
from typing import cast

from flask import current_app
from werkzeug.local import LocalProxy

from edge.lots.book import Book
from edge.page.access import Access
from edge.page.link import Setup, StationLink
from edge.page.wording import Wording


@dataclass
class Context:
    setup: Setup
    station: StationLink
    access: Access
    wording: Wording
    _threads: threading.local = field(default_factory=threading.local)

    @property
    def book(self) -> Book:
        """Opened on first use, so that a damaged file is reported on the page."""
        if not hasattr(self._threads, "book"):
            self._threads.book = Book(self.setup.records)
        self._threads.book.check_in_place()
        return self._threads.book


page = cast(Context, LocalProxy(lambda: current_app.extensions["ripeline"]))
