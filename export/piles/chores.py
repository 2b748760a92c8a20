"""Long work that goes on behind the page, and says how far it has got."""

import threading
import time
import traceback
from collections.abc import Callable, Iterator
from typing import NamedTuple

from edge.errors import RipelineError


class Step(NamedTuple):
    doing: str
    done: int = 0
    total: int = 0  # none, if it cannot be known


class Chore:
    """Runs `work` on a thread of its own whenever it is woken, and can end it at any step."""

    def __init__(self, work: Callable[[], Iterator[Step | None]], report: Callable[[object], None]) -> None:
        self.step: Step | None = None
        self.woken_at = 0.0
        self._work, self._report = work, report
        self._state = threading.Condition()
        self._wanted = self._running = self._ending = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def busy(self) -> bool:
        return self._wanted or self._running

    def wake(self) -> None:
        with self._state:
            self._wanted, self.woken_at = True, time.monotonic()
            self._state.notify_all()

    def wait(self) -> None:
        with self._state:
            self._state.wait_for(lambda: not self.busy)

    def end(self) -> None:
        with self._state:
            self._ending = True
            self._state.notify_all()
        self._thread.join()

    def _run(self) -> None:
        while self._next():
            try:
                for step in self._work():
                    self.step = step
                    if self._ending:
                        break
            except (RipelineError, OSError) as error:
                self._report(error)
            except Exception as error:  # a thread's death would leave the page waiting in silence
                self._report(f"something went wrong: {error!r}")
                traceback.print_exc()

    def _next(self) -> bool:
        with self._state:
            self.step, self._running = None, False
            self._state.notify_all()
            self._state.wait_for(lambda: self._wanted or self._ending)
            self._wanted, self._running = False, not self._ending
            return self._running
