"""The date for the records. Most boards have no clock of their own, and offline they wake in the past."""

import ctypes
import json
import time
from contextlib import suppress
from pathlib import Path

from edge.files import write_whole
from edge.hardware.boards.header import this_board

FILE_NAME = "clock.json"
FORMAT_VERSION = 1
BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
_TIME_ERROR = 5  # from adjtimex(2): nothing has set this clock


class Calendar:
    """The system's date once something has set it, or else one that a phone gave since the last boot.

    The system's clock itself is never changed.
    """

    def __init__(self, records: Path) -> None:
        self._file = records / FILE_NAME
        self._trusted = this_board() is None  # a workstation keeps time
        self._booted: float | None = None  # the Unix time at which the monotonic clock read 0
        with suppress(OSError, ValueError, KeyError):
            saved = json.loads(self._file.read_bytes())
            if saved["format"] == FORMAT_VERSION and saved["boot"] == BOOT_ID.read_text():
                self._booted = saved["booted"]

    @property
    def is_set(self) -> bool:
        return self._booted is not None or self._system_is_set()

    def now(self) -> float:
        if self._booted is None or self._system_is_set():
            return time.time()
        return self._booted + time.monotonic()

    def offer(self, unix_seconds: float) -> None:
        if not self.is_set:
            self._booted = unix_seconds - time.monotonic()
            with suppress(OSError):  # it then holds until the station restarts
                saved = {"format": FORMAT_VERSION, "boot": BOOT_ID.read_text(), "booted": self._booted}
                write_whole(self._file, json.dumps(saved).encode())

    def _system_is_set(self) -> bool:
        self._trusted = self._trusted or kernel_clock_is_set()
        return self._trusted


def kernel_clock_is_set() -> bool:
    only_reading = ctypes.create_string_buffer(512)  # a `struct timex` with no mode bits
    return ctypes.CDLL(None).adjtimex(only_reading) not in (-1, _TIME_ERROR)
