"""Real stations with their pages, on loopback."""

import json
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from http.client import HTTPConnection

from edge.lots.book import Moment
from edge.page.link import View
from edge.page.pin import station_pin
from tests.edge.lots.ramp import NOON, STATION

PATIENCE_S = 120


class FakeStation:
    """The station's end of the link."""

    def __init__(self):
        self.moment, self.fault, self.uploads = NOON, None, []

    def now(self):
        return self.moment

    def view(self):
        return View(self.moment, self.fault)

    def picture(self):
        return None

    def order(self, _name, order):
        self.uploads.append(order.upload.read_bytes())

    def offer_time(self, seconds):
        self.moment = Moment(seconds)


class Visitor:
    def __init__(self, port, pin):
        self.port, self.pin, self.address = port, pin, f"http://127.0.0.1:{port}/"

    def ask(self, method, path, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        try:
            body = json.dumps(body) if isinstance(body, dict) else body
            connection.request(method, path, body, {"Authorization": f"Bearer {self.pin}", **headers})
            answer = connection.getresponse()
            is_json = answer.getheader("Content-Type") == "application/json"
            return answer.status, json.load(answer) if is_json else answer.read().decode()
        finally:
            connection.close()


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (answer := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return answer


def port_in(announcement):
    found = re.search(r"http://127\.0\.0\.1:(\d+)/", announcement)
    assert found, announcement
    return int(found[1])


@contextmanager
def handheld(folder, model, more=""):
    """`ripeline run`, by default with no camera and no wiring."""
    (folder / "model.onnx").symlink_to(model)
    (folder / "station.toml").write_text(STATION + more)
    command = [sys.executable, "-m", "edge", "run", folder / "station.toml"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            visitor = Visitor(port_in(process.stderr.readline()), station_pin(folder / "records"))
            assert process.stderr.readline().startswith("For its PIN, run: ripeline pin ")  # not in a log
            yield process, visitor
        finally:
            process.terminate()
