"""Damage that shows from one side only, and fruit that the camera does not see whole or at all."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from edge.belt.coverage import TOO_FAST
from edge.belt.handover import TOO_FEW_SIDES
from edge.hardware.clock import SteppedClock
from edge.model.grader import Grader
from edge.simulation.belt import DrawnBelt
from edge.simulation.drawing import SKINS, SpottedFruit
from edge.simulation.station import run_stepped, station_text
from edge.station.config import read_station
from edge.vision.sizes import CUT_OFF

SMALL = {"size_px": (320, 100), "mm_per_px": 1}


def slowed(model, look_s):
    grader, clock = Grader(model), SteppedClock()
    look = grader.look

    def slowly(*arguments):
        clock.sleep_until(clock.now() + look_s)
        return look(*arguments)

    grader.look = slowly
    return {"grader": grader, "clock": clock}


def test_a_spot_on_any_side_keeps_a_fruit_from_its_gate_and_is_on_record(blemish_model, tmp_path):
    belt = DrawnBelt(6, run_on_mm=300)
    third = belt.size_px[0] * belt.mm_per_px / 50 / 3
    for side, index in enumerate((1, 3, 5), -1):
        fruit = belt.passengers[index]
        belt.passengers[index] = replace(fruit, drawing=SpottedFruit(fruit.drawing, side * third, third / 2))
    (tmp_path / "model.onnx").symlink_to(blemish_model)
    (file := tmp_path / "station.toml").write_text(station_text(belt))
    run_stepped(read_station(file), belt.frames)

    with closing(sqlite3.connect(tmp_path / "records" / "records.sqlite")) as records:
        rows = records.execute("SELECT status, outcome, blemish_outlines, length_mm FROM fruit").fetchall()
    assert [row[:2] for row in rows] == [("ok", "fired"), ("blemished", "passed")] * 3
    assert [row[3] for row in rows] == pytest.approx([each.diameter_mm for each in belt.passengers], abs=3)
    for drawn in (json.loads(row[2]) for row in rows[1::2]):
        assert np.mean(drawn["outlines"][0], axis=0)[1] == pytest.approx(drawn["height"] / 2, rel=0.15)


def test_a_fruit_seen_from_too_few_sides_says_so_and_is_not_passed_as_sound(sort, gate, model, blemish_model):
    belt, gates = DrawnBelt(8, **SMALL), [gate(takes=list(SKINS))]
    for path, status in (model, "ok"), (blemish_model, "unsure"):
        hurried = [
            each for each in sort(belt, gates, **slowed(path, 0.12)).sorted if 0 < each.graded.views < 3
        ]
        assert {(each.graded.fruit.status, each.graded.fruit.advice) for each in hurried} == {
            (status, TOO_FEW_SIDES)
        }
        assert {each.gate is not None for each in hurried} == {status == "ok"}


def test_a_fruit_cut_by_the_side_takes_only_a_gate_that_asks_no_size(sort, gate):
    belt = DrawnBelt(2, **SMALL)
    belt.passengers[1] = replace(belt.passengers[1], across_mm=16)
    whole, cut = sort(belt, [gate(pin=4, max_mm=100), gate(pin=5)]).sorted
    assert (whole.gate.pin, whole.graded.fruit.advice) == (4, None)
    assert (cut.gate.pin, cut.graded.fruit.advice, cut.graded.fruit.diameter_mm) == (5, CUT_OFF, None)


def test_the_operator_is_told_when_fruit_may_have_passed_unseen(sort):
    belt = DrawnBelt(24, speed_mm_s=900, fps=60, **SMALL)
    run = sort(belt, camera=lambda frame: None if 0.6 < frame.seconds < 1 else frame)
    assert len(run.sorted) < belt.count
    assert run.faults == [TOO_FAST, None]


def test_so_too_when_every_look_outlasts_half_a_fruits_time_in_view(sort, model):
    belt = DrawnBelt(16, speed_mm_s=900, fps=60, **SMALL)
    assert sort(belt, **slowed(model, 0.18)).faults[0] == TOO_FAST
