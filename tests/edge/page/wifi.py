"""A network between one phone and a station, which loses what it is told to."""

import threading
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class WiFi(ThreadingHTTPServer):
    """`losing` is None, "everything", or the "requests" or "replies" of all that changes something."""

    def __init__(self, station_port):
        super().__init__(("127.0.0.1", 0), _Hop)
        self.station_port, self.losing, self.lost = station_port, None, 0
        self.address = f"http://127.0.0.1:{self.server_port}/"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def handle_error(self, request, client_address):
        """A phone that leaves a screen hangs up."""

    def close(self):
        self.shutdown()
        self.server_close()


class _Hop(BaseHTTPRequestHandler):
    def relay(self):
        wifi, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        losing = wifi.losing if self.command != "GET" or wifi.losing == "everything" else None
        if losing in (None, "replies"):
            with closing(HTTPConnection("127.0.0.1", wifi.station_port)) as station:
                station.request(self.command, self.path, body, self.headers)
                reply = station.getresponse()
                content = reply.read()
        if losing:
            wifi.lost += self.command != "GET"
            return
        self.send_response_only(reply.status)
        for name, value in reply.getheaders():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = relay  # noqa: N815
