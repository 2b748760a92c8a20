"""The page's process beside a real station."""

import multiprocessing
import os
import signal
import socket
from pathlib import Path

import psutil
import pytest
from PIL import Image

from edge.errors import RipelineError
from edge.page.host import listen_on, own_addresses
from edge.page.link import MAX_UPLOAD_BYTES
from edge.page.pin import station_pin
from edge.simulation.belt import DrawnBelt
from edge.simulation.scoring import pulses_due, score
from edge.simulation.station import run_stepped, station_text
from edge.station.config import read_station
from tests.edge.page.serving import Visitor, eventually, handheld, port_in


def page_processes():
    return [child for child in multiprocessing.active_children() if child.name == "page"]


def test_gates_fire_on_while_the_page_is_stuck_and_then_killed(model, tmp_path, capsys):
    belt = DrawnBelt(9)
    (tmp_path / "model.onnx").symlink_to(model)
    (tmp_path / "station.toml").write_text(station_text(belt) + "\n[page]\nport = 0\n")
    station = read_station(tmp_path / "station.toml")

    def frames(clock):
        visitor = Visitor(port_in(capsys.readouterr().err), station_pin(station.records))
        for index, frame in enumerate(belt.frames(clock)):
            yield frame
            if index == 10:
                assert visitor.ask("POST", "/api/lots", {"name": "A"})[0] == 201
                assert visitor.ask("POST", "/api/grade", b"photo")[0] == 409
                visitor.ask("GET", "/api/picture")
                [first] = page_processes()
                os.kill(first.pid, signal.SIGSTOP)
            if index == 50:
                first.kill()
                eventually(lambda killed=first: killed not in page_processes())
        eventually(lambda: visitor.ask("GET", "/api/status")[1]["fruit"] == 9)

    run_stepped(station, frames, tmp_path / "pins.csv")
    pins = [gate.pin for gate in station.gates]
    assert tuple(score(pulses_due(belt, station.gates), tmp_path / "pins.csv", pins)) == (9, 9, 0, 0)
    assert not page_processes()


def test_a_station_with_no_wiring_grades_photos_and_takes_its_page_with_it(model, photos, tmp_path):
    Image.new("1", (5000, 5000)).save(tmp_path / "vast.png")
    with handheld(tmp_path, model) as (process, visitor):
        status, answer = visitor.ask("POST", "/api/grade", (photos / "ripe" / "000.jpg").read_bytes())
        assert (status, [fruit["label"] for fruit in answer["fruits"]]) == (200, ["ripe"])
        boxes = eventually(lambda: visitor.ask("GET", "/api/picture")[1].get("boxes"))
        assert boxes[0]["label"] == "ripe"

        assert visitor.ask("POST", "/api/grade", b"words") == (400, {"error": "That file is not a photo."})
        assert (
            "megapixels"
            in visitor.ask("POST", "/api/grade", (tmp_path / "vast.png").read_bytes())[1]["error"]
        )
        # Refused on its header alone: no body is ever sent.
        assert visitor.ask("POST", "/api/grade", **{"Content-Length": MAX_UPLOAD_BYTES + 1})[0] == 413
        assert visitor.ask("GET", "/api/status")[1]["fruit"] == 1

        [page] = psutil.Process(process.pid).children()
        libraries = " ".join(Path(each.path).as_posix() for each in page.memory_maps())
        assert [name for name in ("numpy", "cv2", "onnxruntime", "pydantic") if name in libraries] == []

        process.kill()
        eventually(lambda: not page.is_running() or page.status() == psutil.STATUS_ZOMBIE)


def test_the_addresses_for_phones_are_this_machines_own():
    assigned = {each.address for addresses in psutil.net_if_addrs().values() for each in addresses}
    assert set(own_addresses()) <= {*assigned, socket.gethostname()} - {"127.0.0.1"}


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(RipelineError, match=f"port {port} .*in use"):
            listen_on("127.0.0.1", port)
