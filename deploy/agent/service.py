"""The station's systemd service."""

import re
import time
from contextlib import suppress
from pathlib import Path

from deploy.agent.machine import Machine, ProgramError

UNIT = "ripeline.service"
STARTING = "Starting the station"  # in the log, where it parts one run from the next
WATCH_S = 20.0  # longer than the unit's WatchdogSec, so that a hung station shows itself


class Service:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine

    def running(self) -> str | None:
        """The id of the release whose station is up."""
        with suppress(OSError):
            if found := re.search(rb"/releases/(\w+)/", Path(f"/proc/{self._pid()}/cmdline").read_bytes()):
                return found[1].decode()
        return None

    def restart(self, watch_s: float) -> str | None:
        """Returns what went wrong, unless the station says that it is ready and then stays up."""
        try:
            self._as_root("systemctl", "restart", UNIT)
        except ProgramError:
            return f"the station did not start ({self._last_words()})"
        pid, deadline = self._pid(), time.monotonic() + watch_s
        while pid and self._pid() == pid:
            if time.monotonic() >= deadline:
                return None
            time.sleep(min(1.0, watch_s))
        return f"the station started, then stopped ({self._last_words()})"

    def _pid(self) -> int:
        shown = self._machine.run("systemctl", "show", "--property=ActiveState,MainPID", UNIT)
        state = dict(line.split("=") for line in shown.split())
        return int(state["MainPID"]) if state["ActiveState"] == "active" else 0

    def _last_words(self) -> str:
        log = self._as_root("journalctl", "-t", "ripeline", "-n", "20", "-o", "cat", "--no-pager")
        run = next((text for text in reversed(log.split(STARTING)) if text.strip()), "")
        errors = re.findall(r"(?m)^Error: (.*)", run)
        return errors[-1] if errors else "it hung or crashed; see `journalctl -u ripeline` on the board"

    def _as_root(self, *command: str) -> str:
        """/etc/sudoers.d/ripeline allows these, word for word."""
        return self._machine.run("sudo", "-n", *command)
