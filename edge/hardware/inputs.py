"""The button, the stop circuit and the belt encoder."""

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from edge.files import write_whole
from edge.hardware.boards import Board
from edge.hardware.messages import Press, Reading, Stopped

BOUNCE_S = 0.015
LATCH_FILE = "stop.latched"
SPEED_WINDOW_S = 0.1


class PushButton:
    """A press counts when it ends. One that began before the station did, such as a jam, never counts."""

    def __init__(self, read_high: Callable[[], bool], long_s: float = math.inf) -> None:
        self._read_high, self._long_s = read_high, long_s
        self._down = not read_high()
        self._changed = -math.inf
        self._counts = False

    def poll(self, now: float) -> Press | None:
        down = not self._read_high()
        if down != self._down:
            held_s, self._down, self._changed = now - self._changed, down, now
            counted, self._counts = self._counts, down
            if counted and held_s >= BOUNCE_S:
                return Press(long=False)
        elif self._counts and now - self._changed >= self._long_s:
            self._counts = False
            return Press(long=True)
        return None

    def forget(self) -> None:
        """A press that is under way will not count."""
        self._counts = False


class StopLatch:
    """An open circuit stops the gates until it is closed and reset is pressed, even across a restart."""

    def __init__(self, read_high: Callable[[], bool], reset: PushButton, records: Path) -> None:
        self._circuit_open, self._reset = read_high, reset
        self._file = records / LATCH_FILE
        self._saved = self._file.exists()
        self.stopped: Stopped | None = "latched" if self._saved else None

    def poll(self, now: float) -> None:
        pressed = self._reset.poll(now)
        if self._circuit_open():
            self.stopped = "open"
            self._reset.forget()
        elif self.stopped:
            self.stopped = None if pressed else "latched"

    def save(self) -> None:
        """This waits for the disk, so call it when the gates are already shut."""
        if self._saved != bool(self.stopped):
            self._saved = bool(self.stopped)
            with suppress(OSError):  # the latch still holds until the next restart
                if self.stopped:
                    write_whole(self._file, b"")  # empty, so that it fits on a full disk
                else:
                    self._file.unlink()


class BeltEncoder:
    """Counts every edge of one channel, or of two in quadrature."""

    def __init__(
        self,
        board: Board,
        pins: Sequence[int],
        mm_per_pulse: float,
        now: Callable[[], float] = time.monotonic,
    ) -> None:
        self._now, self._mm_per_step = now, mm_per_pulse / (2 * len(pins))
        self._levels = [board.input(pin)() for pin in pins]
        self._steps = 0
        self._recent: deque[tuple[float, float]] = deque()
        self._at_last_edge = Reading(-math.inf, 0.0, 0.0)
        for channel, pin in enumerate(pins):
            board.watch(pin, partial(self._edge, channel))

    def reading(self, now: float) -> Reading:
        last = self._at_last_edge
        overdue = not last.mm_s or last.mm_s * (now - last.seconds - BOUNCE_S) > 2 * self._mm_per_step
        return Reading(now, last.mm, 0.0) if overdue else last

    def _edge(self, channel: int, high: bool) -> None:
        if len(self._levels) == 1:
            self._steps += 1
        elif high != self._levels[channel]:
            self._levels[channel] = high
            self._steps += 1 if (self._levels[0] ^ self._levels[1]) != channel else -1
        # The belt goes one way, whichever way round the channels are wired, and rocking adds nothing.
        now, mm = self._now(), max(self._at_last_edge.mm, abs(self._steps) * self._mm_per_step)
        self._recent.append((now, mm))
        while len(self._recent) > 2 and self._recent[0][0] < now - SPEED_WINDOW_S:
            self._recent.popleft()
        then, mm_then = self._recent[0]
        self._at_last_edge = Reading(now, mm, (mm - mm_then) / (now - then) if now > then else 0.0)
