import csv
from functools import partial

import pytest

from edge.simulation.belt import DrawnBelt
from edge.simulation.stepped import SteppedClock, SteppedOutputs
from edge.station.config import read_station
from edge.station.run import run_station
from export.demo import station_text


@pytest.fixture
def belt():
    return DrawnBelt(12)


@pytest.fixture
def station(belt, model, tmp_path):
    (tmp_path / "model.onnx").symlink_to(model)
    (tmp_path / "station.toml").write_text(station_text(belt))
    return read_station(tmp_path / "station.toml")


def run(station, frames):
    clock, log = SteppedClock(), station.file.with_name("pins.csv")
    run_station(station, log, frames=frames(clock), clock=clock, start_outputs=partial(SteppedOutputs, clock))


def pin_changes(station):
    with station.file.with_name("pins.csv").open() as file:
        return [(float(row["seconds"]), int(row["pin"]), float(row["level"])) for row in csv.DictReader(file)]


def test_each_fruit_is_recorded_once_and_gated_on_time(belt, station, ripeline):
    run(station, belt.frames)

    rows = list(csv.DictReader(ripeline("report", station.file, "--csv").stdout.splitlines()))
    assert [(row["label"], row["outcome"]) for row in rows] == [(p.label, "fired") for p in belt.passengers]
    for gate in station.gates:
        due = [p.middle_mm + gate.distance_mm for p in belt.passengers if p.label in gate.takes]
        fired = [s * belt.speed_mm_s for s, pin, level in pin_changes(station) if pin == gate.pin and level]
        assert fired == pytest.approx(due, abs=5)


def test_an_exception_leaves_every_output_off(belt, station):
    def failing(clock):
        for frame in belt.frames(clock):
            yield frame
            if frame.seconds > 2:
                raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        run(station, failing)
    last_levels = {pin: level for _, pin, level in pin_changes(station)}
    assert 18 in last_levels
    assert not any(last_levels.values())
