"""Whole stations, on belts and with cameras that are not ideal."""

import csv
from dataclasses import replace
from functools import partial

import cv2
import numpy as np
import pytest

from edge.belt.plainness import NOT_PLAIN
from edge.belt.repeats import FROZEN
from edge.fruit import Frame
from edge.model.grader import Grader
from edge.simulation.belt import DrawnBelt
from edge.simulation.drawing import SKINS, DrawnFruit
from edge.simulation.scoring import pulses_due, score
from edge.simulation.station import run_stepped, station_text
from edge.station.belt import PLACE_IN_DOUBT
from edge.station.config import read_station

RUNNING_PIN = 4
BELT = DrawnBelt(
    8, 500, 64, diameters_mm=(38, 42), size_px=(320, 96), mm_per_px=1, first_at=-1.5, grain=2, run_on_mm=300
)
SURFACES = ["stained", "links", "holes", "rollers", "cups"]


@pytest.fixture
def station(model, tmp_path, ripeline):
    """Runs a whole station. `camera` may change the stream of frames."""

    def run(belt, model=model, camera=lambda frames: frames, guess=None):
        file, log = tmp_path / "station.toml", tmp_path / "pins.csv"
        (tmp_path / "model.onnx").write_bytes(model.read_bytes())
        text = station_text(replace(belt, speed_mm_s=guess or belt.speed_mm_s), (300, 380, 460), pulse_ms=15)
        file.write_text(f'{text}\n[running]\npin = {RUNNING_PIN}\nactive = "high"\n')
        read = read_station(file)
        run_stepped(read, lambda clock: camera(belt.frames(clock)), log)
        rows = list(csv.DictReader(ripeline("report", file, "--csv").stdout.splitlines()))
        return score(pulses_due(belt, read.gates), log, [gate.pin for gate in read.gates]), rows

    return run


def frozen(since, until):
    def camera(frames):
        for frame in frames:
            if not since <= frame.seconds < until:
                rgb = frame.rgb
            yield Frame(rgb, frame.seconds)

    return camera


@pytest.mark.parametrize("surface", SURFACES)
def test_with_a_finder_any_surface_is_sorted(station, finding_model, surface):
    marks, rows = station(replace(BELT, surface=surface, swing=0.1), finding_model)
    assert (marks, len(rows)) == ((8, 8, 0, 0), 8)


@pytest.mark.parametrize(
    ("surface", "guess"), [("links", 110), ("links", 890), ("holes", 1160), ("cups", 60)]
)
def test_travel_does_not_lock_on_to_the_pattern_that_a_wrong_guess_fits(
    station, finding_model, surface, guess
):
    marks, rows = station(replace(BELT, surface=surface), finding_model, guess=guess)
    assert (marks, len(rows)) == ((8, 8, 0, 0), 8)


def test_a_patterned_belt_may_stop(station, finding_model):
    marks, rows = station(replace(BELT, surface="holes", stops=((1.5, 2.5),)), finding_model)
    assert (marks, len(rows)) == ((8, 8, 0, 0), 8)


@pytest.mark.parametrize("first_at", [-1.5, 0.3])
@pytest.mark.parametrize("surface", SURFACES[1:])
def test_without_a_finder_a_patterned_belt_is_never_sorted(station, tmp_path, capsys, surface, first_at):
    marks, rows = station(replace(BELT, surface=surface, first_at=first_at))
    assert (marks, rows) == ((0, 8, 0, 0), [])
    assert f",{RUNNING_PIN},1" not in (tmp_path / "pins.csv").read_text()
    assert "--scenes" in capsys.readouterr().err


def test_without_a_finder_stains_are_not_fruit(sort):
    run = sort(replace(BELT, surface="stained", size_px=(320, 200), first_at=-2.5))
    assert (run.faults, run.sorted) == ([NOT_PLAIN], [])


def test_doctor_fails_a_belt_that_needs_a_finder(model, finding_model, tmp_path, ripeline):
    belt = replace(BELT, surface="holes")
    belt.film(tmp_path / "belt.mp4")
    (tmp_path / "station.toml").write_text(station_text(belt))
    for each, status in ((model, 1), (finding_model, 0)):
        (tmp_path / "model.onnx").write_bytes(each.read_bytes())
        result = ripeline("doctor", tmp_path / "station.toml")
        assert (result.exit_code, "--scenes" in result.stdout) == (status, bool(status))


def test_an_even_line_of_one_kind_of_fruit_is_no_pattern(sort):
    twin = DrawnFruit.random(SKINS["ripe"], np.random.default_rng(0))
    line = {"kinds": {"ripe": lambda rng: twin}, "diameters_mm": (40, 40), "wander": 0, "first_at": 0.35}
    belt = replace(BELT, count=12, **line)
    belt.passengers[:] = [replace(each, middle_mm=40 * n - 100) for n, each in enumerate(belt.passengers)]
    run = sort(belt)
    assert (run.faults, len(run.sorted)) == ([], 12)


def test_frames_that_come_twice_are_no_stop(station):
    def twice(frames):
        for frame in frames:
            yield from (frame, Frame(frame.rgb, frame.seconds + 1 / 60))

    assert station(BELT, camera=twice)[0] == (8, 8, 0, 0)


def test_a_frozen_picture_shuts_the_gates_and_the_rows_say_so(station):
    marks, rows = station(replace(BELT, count=20), camera=frozen(1.8, 2.5))
    assert marks.stray_pulses == 0
    assert [row["outcome"] for row in rows].count("fired") == marks.on_time >= 5
    assert {row["advice"] for row in rows if row["outcome"] == "held"} == {FROZEN}


@pytest.mark.parametrize("stops", [(), ((1.4, 3),)])
def test_a_fruit_that_left_the_view_of_a_featureless_belt_has_lost_its_place(station, stops):
    marks, [row] = station(replace(BELT, count=1, weave=0, stops=stops))
    assert marks == (0, 1, 0, 0)
    assert (row["outcome"], row["advice"]) == ("held", PLACE_IN_DOUBT)


@pytest.mark.parametrize("stops", [((0, 2),), ((0.4, 2),), ()])
def test_what_flickers_or_glares_is_not_fruit(sort, stops):
    rng = np.random.default_rng(0)

    def camera(frame):
        if frame.seconds < 1.9 and rng.random() < 0.7:
            for x in (40, 170, 290):
                cv2.circle(
                    frame.rgb, (x + int(rng.integers(3)), 20), int(rng.integers(10, 14)), (255,) * 3, -1
                )
        return frame

    run = sort(replace(BELT, count=3, stops=stops, first_at=-3.5, size_px=(320, 140)), camera=camera)
    assert (run.faults, len(run.sorted)) == ([], 3)


def pairs(diameter_mm, along_mm, across_mm):
    """Ripe fruit, each with an unripe one beside it."""
    belt = replace(BELT, count=6, pitch_mm=150, size_px=(640, 300), mm_per_px=0.5, first_at=-0.7)
    draw = partial(DrawnFruit.random, rng=np.random.default_rng(0))
    belt.passengers[:] = [
        replace(fruit, label=label, drawing=draw(SKINS[label]), **changes)
        for fruit in belt.passengers[:3]
        for label, changes in (
            ("ripe", {"across_mm": 30, "diameter_mm": 40}),
            (
                "unripe",
                {
                    "across_mm": 30 + across_mm,
                    "diameter_mm": diameter_mm,
                    "middle_mm": fruit.middle_mm + along_mm,
                },
            ),
        )
    ]
    return belt


@pytest.mark.parametrize(("diameter_mm", "across_mm"), [(14, 25), (40, 24), (40, 90)])
def test_no_gate_fires_with_another_grade_in_its_reach(station, diameter_mm, across_mm):
    marks, rows = station(pairs(diameter_mm, 0, across_mm))
    assert marks == (0, 6, 0, 0)
    assert [(row["status"], row["touching"]) for row in rows] == [("unsure", "1")] * 6


def test_fruit_that_overlap_one_behind_the_other_are_two(station):
    marks, rows = station(pairs(40, 26, 0))
    assert (marks, len(rows)) == ((6, 6, 0, 0), 6)


def test_a_fruit_has_one_diameter_in_the_hand_and_on_a_belt(sort, model):
    belt = replace(BELT, count=1, kinds={"long": partial(DrawnFruit.random, SKINS["ripe"], stretch=2.5)})
    [on_belt] = sort(belt).fruit
    still = replace(belt, weave=0).picture(belt.passengers[0].middle_mm / belt.speed_mm_s)
    [in_hand] = Grader(model).grade(still, mm_per_px=1)
    assert in_hand.diameter_mm == pytest.approx(on_belt.diameter_mm, abs=1)
