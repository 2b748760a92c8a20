"""The station's side of the page: its port, and keeping its process alive."""

import errno
import multiprocessing
import shlex
import socket
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from edge.errors import RipelineError
from edge.page.link import Setup, View
from edge.page.pin import spaced
from edge.page.server import serve
from edge.progress import console

VIEW_EVERY_S = 0.2
RESTART_AFTER_S = 1
_IP_FREEBIND = 15  # from <linux/in.h>
_SIOCGIFADDR = 0x8915  # from <linux/sockios.h>


def listen_on(host: str, port: int, way_out: str = "change [page] in the station file") -> socket.socket:
    """The station holds the port, so visitors wait for a page that is starting instead of being refused."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    try:
        if sys.platform != "win32":  # where it would let two stations share a port
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            listener.bind((host, port))
        except OSError as error:
            if error.errno != errno.EADDRNOTAVAIL or sys.platform != "linux":
                raise
            listener.setsockopt(socket.IPPROTO_IP, _IP_FREEBIND, 1)
            listener.bind((host, port))
            console.print(f"This machine is not {host} yet; the page will answer once its network is up")
        listener.listen()
    except (OSError, TypeError) as error:
        listener.close()
        cause = getattr(error, "strerror", error)
        raise RipelineError(f"the page cannot listen on {host}, port {port} ({cause}); {way_out}") from error
    return listener


def announce(listener: socket.socket, station_file: Path, pin: str) -> None:
    """A person at a terminal is told the PIN. A log is told only where to find it."""
    host, port = listener.getsockname()[:2]
    hosts = own_addresses() if host in ("0.0.0.0", "::") else [f"[{host}]" if ":" in host else host]
    console.print(f"The page is at {' and '.join(f'http://{each}:{port}/' for each in hosts)}")
    if console.is_terminal:
        console.print(f"Its PIN is {spaced(pin)}")
    else:
        console.print(f"For its PIN, run: ripeline pin {shlex.quote(str(station_file))}")


def own_addresses() -> list[str]:
    """What to type into a phone, found without sending anything."""
    addresses = []
    if sys.platform == "linux":
        import fcntl

        with socket.socket() as any_socket:
            for _, name in socket.if_nameindex():
                with suppress(OSError):  # it has no address
                    ifreq = fcntl.ioctl(any_socket, _SIOCGIFADDR, name.encode().ljust(40, b"\0"))
                    addresses.append(socket.inet_ntoa(ifreq[20:24]))
    return [each for each in addresses if not each.startswith("127.")] or [socket.gethostname()]


class PageHost:
    """All talk with the page happens on threads of its own, so a stuck page holds up only them."""

    def __init__(
        self,
        setup: Setup,
        listener: socket.socket,
        view: Callable[[bool], View],
        orders: Mapping[str, Callable[[Any], object]],
    ) -> None:
        self._setup, self._listener, self._view, self._orders = setup, listener, view, orders
        self._closing = threading.Event()
        self._process: BaseProcess | None = None
        self._thread = threading.Thread(target=self._keep_alive, name="page", daemon=True)
        self._thread.start()

    def _keep_alive(self) -> None:
        context = multiprocessing.get_context("spawn")
        while not self._closing.is_set():
            (views, far_views), (orders, far_orders) = context.Pipe(), context.Pipe()
            arguments = (self._setup, self._listener, far_views, far_orders)
            process = context.Process(target=serve, args=arguments, name="page", daemon=True)
            with suppress(EOFError, OSError), views:
                with far_views, far_orders:
                    process.start()
                self._process = process
                threading.Thread(target=self._obey, args=(orders,), name="page orders", daemon=True).start()
                while not self._closing.is_set():
                    views.send(self._view(views.recv()))
                    self._closing.wait(VIEW_EVERY_S)
            if process.pid:
                process.kill()
                process.join()
            if not self._closing.wait(RESTART_AFTER_S):
                console.print("The page stopped; starting it again")

    def _obey(self, orders: Connection) -> None:
        with suppress(EOFError, OSError), orders:
            while True:
                name, argument = orders.recv()
                try:
                    answer = self._orders[name](argument)
                except RipelineError as error:
                    answer = error
                except Exception as error:  # the thread must live to take the next order
                    console.print_exception()
                    answer = RipelineError(f"the station could not do that ({error!r})")
                orders.send(answer)

    def close(self) -> None:
        self._closing.set()
        if self._process:
            self._process.kill()
        self._thread.join()
        self._listener.close()
