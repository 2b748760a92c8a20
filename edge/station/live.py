"""What a running station shows of itself. Nothing here may block: the frame loop calls it."""

from collections import Counter
from collections.abc import Sequence

from rich.status import Status

from edge.fruit import Box, Frame, Fruit
from edge.progress import console

REFRESH_S = 0.5

InView = tuple[Box, Fruit | None]  # where a fruit is in the frame, and its grade so far


class Live:
    def __init__(self) -> None:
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

    def fault(self, words: str | None) -> None:
        """Say what is wrong in plain words, or with None that it no longer is."""
        if words != self._fault:
            console.print(words or "Running again")
        self._fault = words

    def close(self) -> None:
        self._line.stop()
