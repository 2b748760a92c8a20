import csv
from dataclasses import replace

import pytest

from edge.hardware.clock import SteppedClock
from edge.model.grader import Grader
from edge.simulation.belt import DrawnBelt
from edge.simulation.scoring import pulses_due, score
from edge.simulation.station import LIGHT_PIN, run_stepped, station_text
from edge.station.config import read_station

BELT = DrawnBelt(8, speed_mm_s=500, size_px=(320, 120), mm_per_px=1, swing=0.1, run_on_mm=200)


@pytest.fixture
def sort(model, tmp_path, ripeline):
    """Runs a whole station, and returns its score and its records."""

    def run(belt, *gates, frames=None, clock=None, model=model):
        file, log = tmp_path / "station.toml", tmp_path / "pins.csv"
        (tmp_path / "model.onnx").write_bytes(model.read_bytes())
        file.write_text(station_text(belt, *gates))
        station = read_station(file)
        run_stepped(station, frames or belt.frames, log, clock)
        rows = list(csv.DictReader(ripeline("report", file, "--csv").stdout.splitlines()))
        rows = [row for row in rows if row["run"] == rows[-1]["run"]]
        return score(pulses_due(belt, station.gates), log, [gate.pin for gate in station.gates]), rows

    return run


@pytest.mark.parametrize(
    ("changes", "gates_mm"),
    [
        ({}, (300, 400, 500)),
        ({}, (20, 60, 100)),  # in the picture
        ({"stops": ((1.0, 2.0),), "lanes": 2, "size_px": (320, 160), "direction": "up"}, (200, 260, 320)),
    ],
)
def test_each_fruit_is_recorded_once_and_gated_on_time(sort, changes, gates_mm):
    belt = replace(BELT, **changes)
    marks, rows = sort(belt, gates_mm)
    assert marks == (8, 8, 0, 0)
    assert [(row["label"], row["outcome"]) for row in rows] == [(p.label, "fired") for p in belt.passengers]


def test_a_gate_that_a_fruit_has_passed_before_it_is_seen_stays_shut(sort):
    marks, rows = sort(BELT, (-200, -200, -200))
    assert marks == (0, 8, 0, 0)
    assert [row["outcome"] for row in rows] == ["late"] * 8


def test_overload_costs_views_first_then_fruit_and_never_a_late_pulse(sort, monkeypatch):
    belt, look = replace(BELT, count=30, speed_mm_s=1200, pitch_mm=64, fps=60, run_on_mm=400), Grader.look

    def sort_with_looks_of(look_s):
        clock = SteppedClock()
        monkeypatch.setattr(
            Grader, "look", lambda *given: clock.sleep_until(clock.now() + look_s) or look(*given)
        )
        marks, rows = sort(belt, (450, 520, 590), 15, clock=clock)
        outcomes = [row["outcome"] for row in rows]
        assert (marks.on_time, marks.stray_pulses) == (outcomes.count("fired"), 0)
        assert outcomes.count("fired") + outcomes.count("missed") == 30
        return sum(int(row["views"]) for row in rows), outcomes.count("missed")

    (easy_views, easy_missed), (busy_views, busy_missed), (_, swamped_missed) = map(
        sort_with_looks_of, (0.001, 0.025, 0.08)
    )
    assert (easy_views, easy_missed, busy_missed) == (90, 0, 0)
    assert busy_views < 50
    assert 5 < swamped_missed < 28


def test_an_exception_leaves_every_output_off(sort, tmp_path):
    def failing(clock):
        for frame in BELT.frames(clock):
            yield frame
            if frame.seconds > 1.5:
                raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        sort(BELT, frames=failing)
    with (tmp_path / "pins.csv").open() as file:
        last_levels = {int(row["pin"]): float(row["level"]) for row in csv.DictReader(file)}
    assert LIGHT_PIN in last_levels
    assert not any(last_levels.values())
