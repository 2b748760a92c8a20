"""The page's process. The station imports this module too, so the web libraries load only inside `serve`."""

import logging
import os
import signal
import socket
import threading
from multiprocessing.connection import Connection
from typing import Any

from edge.lots.counting import BackgroundCount
from edge.page.link import MAX_UPLOAD_BYTES, Setup, StationLink

NICENESS = 10
THREADS = 6
CONNECTIONS = 64
IDLE_CONNECTION_S = 20


def serve(setup: Setup, listener: socket.socket, views: Connection, orders: Connection) -> None:
    """Returns when the station ends, however it does."""
    for name in ("SIGINT", "SIGQUIT"):  # the terminal's keys reach the station too, which then stops us
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(NICENESS)

    from edge.page.app import create_app

    try:
        link = StationLink(views, orders)
    except (EOFError, OSError):
        return
    server = web_server(create_app(setup, link), listener)
    threading.Thread(target=server.run, daemon=True).start()
    BackgroundCount(setup.records)
    link.listen()


def web_server(app: Any, listener: socket.socket) -> Any:
    from waitress import create_server

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a queue is expected on a busy board
    return create_server(
        app,
        sockets=[listener],
        threads=THREADS,
        connection_limit=CONNECTIONS,
        channel_timeout=IDLE_CONNECTION_S,
        cleanup_interval=IDLE_CONNECTION_S // 4,
        max_request_body_size=MAX_UPLOAD_BYTES,
        max_request_header_size=32_000,
        inbuf_overflow=64_000,  # larger bodies wait on disk
        ident="Ripeline",
    )
