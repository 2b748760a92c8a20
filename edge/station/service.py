"""Getting on with the system: signals, systemd's notifications, and shutting down."""

import os
import signal
import socket
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from edge.errors import RipelineError
from edge.hardware.boards.header import this_board
from edge.hardware.outputs import ending_signals
from edge.progress import console

REASSURE_S = 1.0
PATIENCE_S = 120  # as long as the service allows any start


@contextmanager
def ending_on_signals() -> Iterator[Callable[[], bool]]:
    """Gives a test of whether the station has been told to end.

    A signal only sets a flag, since an exception could land anywhere, the clean-up included.
    A second Ctrl-C does raise one, for a station that is stuck.
    """
    received: list[int] = []

    def note(number: int, _frame: object) -> None:
        if number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        received.append(number)

    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = [signal.SIGINT, *ending_signals()] if in_main_thread else []
    before = {number: signal.signal(number, note) for number in numbers}
    try:
        yield lambda: bool(received)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def notify(state: str) -> None:
    """As sd_notify(3). Outside systemd it does nothing."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.setblocking(False)
            channel.sendto(state.encode(), "\0" + address[1:] if address.startswith("@") else address)


@contextmanager
def taking_a_while() -> Iterator[None]:
    """Keeps systemd from giving up on a start that is mending or upgrading a season's records."""
    done = threading.Event()

    def reassure() -> None:
        while not done.wait(REASSURE_S):
            notify(f"EXTEND_TIMEOUT_USEC={PATIENCE_S * 10**6}\nWATCHDOG=1")

    threading.Thread(target=reassure, name="starting", daemon=True).start()
    try:
        yield
    finally:
        done.set()


def power_off(simulated: bool) -> None:
    if simulated or this_board() is None:
        console.print("A real board would shut down now.")
    elif subprocess.run(["systemctl", "poweroff"], check=False).returncode:
        raise RipelineError("the board refused to shut down; run the station as its service, which may")
