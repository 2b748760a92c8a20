"""What a running station shows of itself, on its terminal and on its page.

Nothing that the frame loop calls here may block. It only leaves values, which the page's threads pick up.
"""

import math
import time
from collections import Counter, deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from rich.status import Status

from edge.errors import RipelineError
from edge.fruit import Box, Frame, Fruit, GradedFruit
from edge.lots.book import Moment
from edge.lots.counting import BackgroundCount
from edge.page.host import PageHost, announce, listen_on
from edge.page.link import ANSWER_S, NOT_ANSWERING, GradeOrder, Picture, View
from edge.page.pictures import picture_of, read_upload
from edge.page.pin import station_pin
from edge.progress import console
from edge.records.calendar import Calendar
from edge.station.memory import hand_back_memory

if TYPE_CHECKING:
    from edge.station.config import Station

REFRESH_S = 0.5
KEPT_SHOTS = 32  # for each phone to see its own, also after an undo
FRESH_S = 2  # an older frame is no longer the live picture

InView = tuple[Box, Fruit | None]  # where a fruit is in the frame, and its grade so far


@dataclass(frozen=True)
class GradeRequest:
    """A press of the page's Grade button, or a photo from a phone."""

    photo: np.ndarray | None = None  # upright RGB; None: use the station's camera
    key: str | None = None  # the same however often it is asked for
    phone: str | None = None
    reply: SimpleQueue[str | None] = field(default_factory=SimpleQueue)

    def done(self, problem: str | None = None) -> None:
        """Call it once the fruit is on record, or with the reason why there is none."""
        self.reply.put(problem)


class _Scene(NamedTuple):
    rgb: np.ndarray
    fruits: Sequence[InView]
    seen: float  # monotonic
    speed_mm_s: float | None = None


class Live:
    def __init__(self, station: "Station", calendar: Calendar) -> None:
        self._calendar, self._show_s = calendar, station.handheld.show_s
        self._counts = Counter[str]()
        self._fault: str | None = None
        self._frame: _Scene | None = None
        self._shots: deque[Picture] = deque(maxlen=KEPT_SHOTS if station.page else 0)
        self._picture: Picture | None = None
        self._requests: SimpleQueue[GradeRequest] = SimpleQueue()
        self._watched_at = -math.inf
        self._next_refresh = 0.0
        self._beside: PageHost | BackgroundCount
        if station.page:
            setup, pin = station.page_setup(), station_pin(station.records)
            listener = listen_on(station.page.host, station.page.port)
            announce(listener, station.file, pin)
            self._beside = PageHost(
                setup,
                listener,
                self._view,
                {"grade": self._grade, "shot": self._kept_shot, "time": self._set_time},
            )
        else:
            self._beside = BackgroundCount(station.records)
        self._line = Status("Starting", console=console, refresh_per_second=1 / REFRESH_S)
        self._line.start()

    def frame(self, frame: Frame, in_view: Sequence[InView], speed_mm_s: float | None = None) -> None:
        self._frame = _Scene(frame.rgb, in_view, time.monotonic(), speed_mm_s)
        if frame.seconds >= self._next_refresh:
            self._next_refresh = frame.seconds + REFRESH_S
            self._summarise(
                [] if speed_mm_s is None else [f"{speed_mm_s:.0f} mm/s", f"{len(in_view)} in view"]
            )

    def graded(self, fruit_id: int, graded: GradedFruit) -> None:
        self._counts[graded.grade] += 1

    def shot(self, rgb: np.ndarray, fruits: Sequence[Fruit], shot: int) -> None:
        """A handheld station's latest picture and its grades, whatever triggered it."""
        if self._shots.maxlen:
            self._shots.append(
                picture_of(rgb, [(fruit.box, fruit) for fruit in fruits], time.monotonic(), shot)
            )
        self._summarise([])

    def request(self, wait_s: float = 0) -> GradeRequest | None:
        """The next thing that the page wants graded. Only a handheld station gets any."""
        try:
            return self._requests.get(timeout=wait_s)
        except Empty:
            return None

    @property
    def watched(self) -> bool:
        """Whether someone has the live picture on their screen."""
        return time.monotonic() - self._watched_at < FRESH_S

    def fault(self, words: str | None) -> None:
        """Say what is wrong in plain words, or with None that it no longer is."""
        if words != self._fault:
            console.print(words or "Running again")
        self._fault = words

    def close(self) -> None:
        self._line.stop()
        self._beside.close()

    def _summarise(self, first: list[str]) -> None:
        counts = [f"{count} {name}" for name, count in sorted(self._counts.items())]
        self._line.update(console.render_str(", ".join([*first, *counts]) or "Ready"))

    # The page's threads call the rest.

    def _view(self, with_picture: bool) -> View:
        now, frame, shot = time.monotonic(), self._frame, self._shots[-1] if self._shots else None
        frame = frame if frame and now - frame.seen < FRESH_S else None
        if with_picture:
            self._watched_at = now
        if not with_picture:
            self._picture = None
        elif frame is None or (shot and now - shot.seen < self._show_s):
            self._picture = shot
        elif self._picture is None or self._picture.seen != frame.seen:
            self._picture = picture_of(frame.rgb, frame.fruits, frame.seen)
        speed = None if frame is None or frame.speed_mm_s is None else round(float(frame.speed_mm_s))
        return View(Moment.now(self._calendar), self._fault, speed, self._picture)

    def _kept_shot(self, shot: int) -> Picture | None:
        return next((picture for picture in list(self._shots) if picture.shot == shot), None)

    def _grade(self, order: GradeOrder) -> None:
        request = GradeRequest(read_upload(order.upload) if order.upload else None, order.key, order.phone)
        hand_back_memory()
        self._requests.put(request)
        problem: str | None = NOT_ANSWERING
        with suppress(Empty):
            problem = request.reply.get(timeout=ANSWER_S)
        if problem:
            self.request()  # one that was never taken must not be graded later, unseen
            raise RipelineError(problem)

    def _set_time(self, unix_seconds: float) -> Moment:
        self._calendar.offer(unix_seconds)
        return Moment.now(self._calendar)
