"""What passes between a station and its page, and the page's end of the two pipes that carry it."""

import threading
import time
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from edge.errors import RipelineError
from edge.lots.book import Moment

MAX_UPLOAD_BYTES = 25_000_000
WATCHING_S = 3  # pictures are made for this long after someone last asked for one
SILENT_S = 5
NO_SHOT = 0  # a press that found no fruit
ANSWER_S = 30
NOT_ANSWERING = "the station is not answering; wait a moment, or switch it off and on"


@dataclass(frozen=True)
class Setup:
    """The page's share of the station file, in plain types, which spares its process pydantic."""

    records: Path
    title: str
    handheld: bool
    has_camera: bool
    rules: dict[str, Any]
    wording: dict[str, dict[str, str]]


@dataclass(frozen=True)
class Picture:
    jpeg: bytes
    boxes: list[dict[str, Any]]  # each a "box", in fractions of the picture, with its "label" and "doubt"
    seen: float  # tells one picture from another
    shot: int | None = None  # the press that took it, by its first fruit. None: it is the camera's live view.


@dataclass(frozen=True)
class GradeOrder:
    upload: Path | None  # None: use the station's camera
    key: str
    phone: str | None


@dataclass(frozen=True)
class View:
    """The station at one moment."""

    now: Moment
    fault: str | None = None
    speed_mm_s: float | None = None
    picture: Picture | None = None


class StationLink:
    """The station sends a view whenever `listen` asks, so no request waits on it for one."""

    def __init__(self, views: Connection, orders: Connection) -> None:
        self._views, self._orders = views, orders
        self._one_order = threading.Lock()
        self._wanted = threading.Event()
        self._wanted_until = 0.0
        self._receive()

    def listen(self) -> None:
        """Returns when the station has ended."""
        try:
            while True:
                if time.monotonic() > self._wanted_until:
                    self._wanted.clear()
                    self._wanted.wait(1)
                self._receive()
        except (EOFError, OSError):
            return

    def _receive(self) -> None:
        self._views.send(time.monotonic() < self._wanted_until)
        self._latest: tuple[View, float] = self._views.recv(), time.monotonic()

    def picture(self) -> Picture | None:
        """After a time with no one looking, the first takes a moment to arrive."""
        self._wanted_until = time.monotonic() + WATCHING_S
        self._wanted.set()
        return self.view().picture

    def view(self) -> View:
        view, received = self._latest
        return View(self.now(), NOT_ANSWERING) if time.monotonic() - received > SILENT_S else view

    def now(self) -> Moment:
        view, received = self._latest
        return Moment(view.now.seconds + time.monotonic() - received, view.now.clock_set)

    def order(self, name: str, argument: object = None) -> Any:
        """Have the station do something, and wait for its answer."""
        if not self._one_order.acquire(timeout=ANSWER_S):
            raise RipelineError(NOT_ANSWERING)
        try:
            self._orders.send((name, argument))
            answer = self._orders.recv()
        finally:
            self._one_order.release()
        if isinstance(answer, RipelineError):
            raise answer
        return answer

    def offer_time(self, unix_seconds: float) -> None:
        now = self.order("time", unix_seconds)
        self._latest = replace(self._latest[0], now=now), time.monotonic()
