"""What a running station shows of itself. Nothing here may block: the frame loop calls it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Protocol

from rich.status import Status

from edge.fruit import Box, Frame, Fruit
from edge.progress import console

if TYPE_CHECKING:
    import numpy as np

    from edge.station.config import Station

REFRESH_S = 0.5

InView = tuple[Box, Fruit | None]  # where a fruit is in the frame, and its grade so far


class Calendar(Protocol):
    """The date as the records have it. The page's thread calls this."""

    @property
    def is_set(self) -> bool: ...

    def now(self) -> float: ...

    def offer(self, unix_seconds: float) -> None: ...


@dataclass(frozen=True)
class GradeRequest:
    """A press of the page's Grade button, or a photo from a phone."""

    photo: "np.ndarray | None" = None  # upright RGB; None: use the station's camera
    reply: "SimpleQueue[str | None]" = field(default_factory=SimpleQueue)

    def done(self, problem: str | None = None) -> None:
        """Call it once the fruit is on record, or with the reason why there is none."""
        self.reply.put(problem)


class Live:
    def __init__(self, station: "Station | None" = None, calendar: Calendar | None = None) -> None:
        self._requests: SimpleQueue[GradeRequest] = SimpleQueue()
        self._counts = Counter[str]()
        self._fault: str | None = None
        self._next_refresh = 0.0
        self._line = Status("Starting", console=console, refresh_per_second=1 / REFRESH_S)
        self._line.start()

    def frame(self, frame: Frame, in_view: Sequence[InView], speed_mm_s: float | None = None) -> None:
        if frame.seconds >= self._next_refresh:
            self._next_refresh = frame.seconds + REFRESH_S
            speed = [] if speed_mm_s is None else [f"{speed_mm_s:.0f} mm/s"]
            counts = [f"{count} {name}" for name, count in sorted(self._counts.items())]
            self._line.update(console.render_str(", ".join([*speed, f"{len(in_view)} in view", *counts])))

    def graded(self, fruit: Fruit) -> None:
        self._counts[fruit.label if fruit.status == "ok" else fruit.status] += 1

    def shot(self, rgb: "np.ndarray", fruits: Sequence[Fruit]) -> None:
        """A handheld station's latest picture and its grades, whatever triggered it."""

    def request(self, wait_s: float = 0) -> GradeRequest | None:
        """The next thing that the page wants graded. Only a handheld station gets any."""
        try:
            return self._requests.get(timeout=wait_s)
        except Empty:
            return None

    def fault(self, words: str | None) -> None:
        """Say what is wrong in plain words, or with None that it no longer is."""
        if words != self._fault:
            console.print(words or "Running again")
        self._fault = words

    def close(self) -> None:
        self._line.stop()
