"""Outputs, spoken of as off (0) and energised (1) whatever their polarity."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from edge.errors import RipelineError
from edge.hardware.boards import Board
from edge.hardware.wiring import Output

LOG_HEADER = "seconds,pin,level"


@contextmanager
def claiming(what: str) -> Iterator[None]:
    """Each pin library has errors of its own, with no base class in common."""
    try:
        yield
    except RipelineError:
        raise
    except Exception as error:
        raise RipelineError(
            f"cannot take {what} ({error}); stop any other station, and check that you are in the gpio group"
        ) from error


def claim_off(board: Board, output: Output) -> Callable[[float], None]:
    """Claim an output in its off state, and return what sets its level."""
    with claiming(f"pin {output.pin}"):
        if pwm := output.pwm:
            set_duty = board.pwm(output.pin, pwm.hz, pwm.off_duty)
            return lambda level: set_duty(pwm.off_duty + level * (pwm.on_duty - pwm.off_duty))
        write = board.output(output.pin, not output.active_high)
        return lambda level: write(bool(level) == output.active_high)


class Pins:
    """Claims every output, off, and logs each change."""

    def __init__(self, board: Board, outputs: Sequence[Output], log: Path | None = None) -> None:
        self._setters = {output.pin: claim_off(board, output) for output in outputs}
        self._levels = dict.fromkeys(self._setters, 0.0)
        self._travel_s = travel_s(outputs)
        self.first_frame = math.inf
        self._log = log.open("w", buffering=1) if log else None
        self._scribe = ThreadPoolExecutor(1)  # so that a slow disk holds up no gate
        self._write(LOG_HEADER)

    def set(self, pin: int, level: float, now: float) -> None:
        if self._levels[pin] != level:
            self._setters[pin](level)
            self._levels[pin] = level
            self._write(f"{max(0.0, now - self.first_frame):.4f},{pin},{level:g}")

    def close(self, now: float) -> None:
        """Everything off. One pin that fails does not stop the rest."""
        with ExitStack() as each:
            each.callback(self._close_log)
            each.callback(time.sleep, self._travel_s)
            for pin in reversed(self._levels):
                each.callback(self.set, pin, 0, now)

    def _write(self, row: str) -> None:
        if self._log:
            self._scribe.submit(self._log.write, f"{row}\n")

    def _close_log(self) -> None:
        self._scribe.shutdown()
        if self._log:
            with suppress(OSError):
                self._log.close()


def travel_s(outputs: Sequence[Output]) -> float:
    """How long the slowest servo takes to get back to rest."""
    return max((output.pwm.travel_s for output in outputs if output.pwm), default=0)
