import json
import shutil
from contextlib import closing
from functools import partial

import cv2
import numpy as np
import pytest

from edge import read_photo
from edge.hardware.boards.simulated import press, wires
from edge.hardware.cameras import metering
from edge.hardware.cameras.settings import Exposure
from edge.hardware.clock import Clock
from edge.records.database import crop_path
from edge.simulation.belt import DrawnBelt
from edge.simulation.drawing import SKINS, DrawnFruit
from edge.simulation.station import run_stepped
from edge.simulation.stepped import SteppedOutputs
from edge.station.eye import Eye
from tests.fakes.cameras import Scene, plug_in_picamera
from tests.fakes.stations import changes, replay, rows, running, until, write_station

LIGHT, GREEN, AMBER, BUZZER, BUTTON, RUNNING = 18, 17, 27, 22, 5, 26
SIGNALS = (
    f'[[lamps]]\npin = {GREEN}\nshows = ["ripe"]\n[[lamps]]\npin = {AMBER}\nshows = ["unsure", "unknown"]\n'
    f"[buzzer]\npin = {BUZZER}\n[display]\n"
)


@pytest.fixture
def basket(photos, tmp_path):
    (folder := tmp_path / "basket").mkdir()
    for index, name in enumerate(["ripe", "unripe", "ripe"]):
        shutil.copy(photos / name / f"00{index}.jpg", folder / f"{index}.jpg")
    return folder


def test_each_photo_of_a_folder_is_lit_graded_shown_and_recorded(tmp_path, model, basket, capsys):
    (basket / "1b.jpg").write_text("not a photo")
    station = write_station(tmp_path, model, "handheld", basket, SIGNALS)
    replay(station)

    assert [(row["label"], row["status"], row["shot"]) for row in rows(station)] == [
        ("ripe", "ok", 1),
        ("unripe", "ok", 2),
        ("ripe", "ok", 3),
    ]
    assert [level for _, level in changes(station, LIGHT)] == [1, 0] * 4
    assert changes(station, GREEN)[::2] == [(0.2, 1), (0.8, 1)]
    assert changes(station, AMBER) == []
    assert crop_path(station.records, 3).exists()
    assert "1b.jpg: it is not a photo" in capsys.readouterr().err


def test_the_files_thresholds_replace_the_models(tmp_path, model, basket):
    station = write_station(tmp_path, model, "handheld", basket, f"{SIGNALS}[thresholds]\nunknown = -1e9")
    replay(station)
    assert {row["status"] for row in rows(station)} == {"unknown"}
    assert changes(station, AMBER)
    assert changes(station, GREEN) == []


def test_a_sensors_reading_goes_in_with_the_photo_and_a_dead_one_gives_no_grade(tmp_path, model, basket):
    sensor = '[[sensors]]\nname = "grams"\nfile = "raw"\nscale = 0.5\noffset = -10'
    station = write_station(tmp_path, model, "handheld", basket, sensor)
    replay(station)
    (tmp_path / "raw").write_text("300\n")
    replay(station)
    assert [json.loads(row["sensors"]) for row in rows(station)] == [{"grams": 140}] * 3


@pytest.mark.parametrize("hood", ["true", "false"])
def test_a_press_grades_a_fresh_frame_and_then_all_rests(tmp_path, model, photos, monkeypatch, capsys, hood):
    tables = f"[button]\npin = {BUTTON}\n[handheld]\nhood = {hood}\nsettle_ms = 0\nrest_after_s = 1\n"
    station = write_station(
        tmp_path, model, "handheld", "picamera", f'{tables}[running]\npin = 26\nactive = "high"'
    )
    levels, fruit = wires(station.records), read_photo(photos / "ripe" / "000.jpg").rgb
    scene = Scene(lambda: fruit if levels[LIGHT] else np.zeros_like(fruit))
    scene.metered_ms = lambda: 4 if levels[LIGHT] else 64
    plug_in_picamera(monkeypatch, scene)
    monkeypatch.setattr(metering, "WAKING_S", 0.1)

    with running(station):
        until(lambda: levels[RUNNING])
        until(lambda: press(station.records, BUTTON, 0.15) or rows(station))
        until(lambda: scene.open_now == 0 and not levels[LIGHT])
        scene.plugged_in = False
        until(lambda: press(station.records, BUTTON, 0.15) or not levels[RUNNING])

    assert {(row["label"], row["status"]) for row in rows(station)} == {("ripe", "ok")}
    assert ("ExposureTime" in scene.opened[-1]) == (hood == "true")
    assert "No grade: no camera module was found" in capsys.readouterr().err


def test_a_long_press_ends_a_simulated_station_and_nothing_else(tmp_path, model, basket, ripeline, capsys):
    tables = f'[button]\npin = {BUTTON}\nshutdown_s = 2\n[running]\npin = {RUNNING}\nactive = "high"'
    station = write_station(tmp_path, model, "handheld", basket, tables)
    levels = wires(station.records)
    with running(station) as run:
        until(lambda: levels[RUNNING])
        levels[BUTTON] = 0
        until(run.done)
    assert "A real board would shut down now" in capsys.readouterr().err
    assert rows(station) == []


def test_the_first_hooded_shot_waits_for_gains_that_come_late(tmp_path, model, monkeypatch):
    station = write_station(tmp_path, model, "handheld", "picamera", "[handheld]\nhood = true\n[page]")
    scene, clock = Scene(lambda: np.full((48, 64, 3), 120, np.uint8)), Clock()
    scene.frame_s, scene.gains_late_by = 1 / 15, 5
    plug_in_picamera(monkeypatch, scene)
    held = Exposure(exposure_ms=4, gain=1)
    with (
        closing(SteppedOutputs(clock, station.pin_plan(None))) as outputs,
        closing(Eye(station, outputs, clock, held)) as eye,
    ):
        assert eye.shot().rgb[0, 0].tolist() == [120, 120, 120]


def test_an_oval_fruit_has_one_diameter_in_the_hand_and_on_a_belt(tmp_path, model, ripeline):
    oval = partial(DrawnFruit.random, SKINS["ripe"], stretch=2)
    belt = DrawnBelt(1, kinds={"ripe": oval}, diameters_mm=(40, 40), wander=0)
    station = write_station(tmp_path, model, "belt", "belt.mp4")
    run_stepped(station, belt.frames)

    (view := tmp_path / "view").mkdir()
    table = np.full((300, 480, 3), 235, np.uint8)
    cv2.imwrite(str(view / "a.png"), cv2.rectangle(table.copy(), (40, 120), (439, 180), (60, 60, 60), -1))
    station = write_station(tmp_path, model, "handheld", view, "[handheld]\nhood = true")
    ripeline("calibrate", station.file, "--length-mm", 400 * belt.mm_per_px)
    oval(np.random.default_rng(0)).paint(table, 240, 150, 40 / belt.mm_per_px)
    cv2.imwrite(str(view / "a.png"), table[..., ::-1])
    replay(station)
    assert [row["diameter_mm"] for row in rows(station)] == pytest.approx([40 * 2**0.5] * 2, abs=1.5)
