import re
from functools import partial
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from edge import read_photo
from edge.hardware.boards.simulated import wires
from edge.hardware.cameras import metering
from edge.hardware.clock import Clock
from edge.hardware.pins import Pins
from edge.model.grader import Grader
from edge.simulation.belt import DrawnBelt
from edge.simulation.stepped import SteppedOutputs
from edge.station.calibration import CARD_LEVEL, Correction, read_calibration
from edge.station.config import read_station
from edge.station.run import NOT_CALIBRATED
from tests.fakes.cameras import Scene, plug_in_picamera
from tests.fakes.stations import gate, running, until, write_station

HOOD = "[handheld]\nhood = true\nsettle_ms = 0\n"


def under_warm_uneven_light(reflectance):
    y, x = np.indices((240, 320))[..., None]
    light = (1 - 0.35 * (((x - 140) / 200) ** 2 + ((y - 120) / 200) ** 2)) * (1.15, 1, 0.8)
    return (reflectance * light).round().astype(np.uint8)


def show(folder, rgb):
    (folder / "view").mkdir(exist_ok=True)
    cv2.imwrite(str(folder / "view" / "a.png"), rgb[..., ::-1])


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    DrawnBelt(6).film(path := tmp_path_factory.mktemp("clip") / "belt.mp4")
    return path


@pytest.mark.parametrize("mode", ["belt", "handheld"])
def test_init_writes_a_file_that_holds_with_every_option_switched_on(
    tmp_path, model, ripeline, refusal, mode
):
    path = tmp_path / "rig" / "station.toml"
    ripeline("init", model, "-o", path, "--mode", mode, "--good", "ripe", "--active", "low")
    station = read_station(path)
    station.check_fits(Grader(model).card)
    assert (station.model.resolve(), station.simulated) == (model.resolve(), False)
    assert [(gate.takes, gate.active) for gate in station.gates] == [(["ripe"], "low")] * (mode == "belt")
    assert "exists already" in refusal("init", model, "-o", path)

    path.write_text(re.sub(r"(?m)^# (\[|\w+ = )", r"\1", path.read_text()))
    station = read_station(path)
    station.check_board("pi")
    assert station.page


def test_init_writes_any_class_name_as_toml(tmp_path, model, ripeline, monkeypatch):
    names = ['del\x7f "q" \\', "tab\t", "unknown"]
    card = Grader(model).card.model_copy(update={"classes": names})
    monkeypatch.setattr("edge.station.setup.template.open_model", lambda _: SimpleNamespace(card=card))
    ripeline("init", model, "-o", tmp_path / "station.toml", "--mode", "belt", "--good", names[0])
    assert read_station(tmp_path / "station.toml").gates[0].takes == names[:1]


def test_init_drives_no_real_gate_on_a_guess(tmp_path, model, ripeline):
    ripeline("init", model, "-o", tmp_path / "station.toml")
    assert read_station(tmp_path / "station.toml").simulated


def test_a_grey_card_evens_the_light_and_corrects_colour_only_when_asked(tmp_path, ripeline):
    show(tmp_path, card := under_warm_uneven_light(130))
    station = write_station(tmp_path, "absent.onnx", "belt", "view")
    assert ripeline("calibrate", station.file).exit_code == 0

    calibration = read_calibration(station)
    assert np.abs(Correction(station, calibration, True)(card).astype(int) - CARD_LEVEL).max() <= 3
    even = Correction(station, calibration, False)(card).reshape(-1, 3)
    assert np.ptp(even, axis=0).max() <= 6
    assert even.mean(axis=0) == pytest.approx(card.mean(axis=(0, 1)), abs=1)
    assert read_calibration(write_station(tmp_path, "absent.onnx", "belt", "usb")).card is None


@pytest.mark.parametrize(
    ("picture", "words"),
    [
        (under_warm_uneven_light(30), "too dark"),
        (np.full((240, 320, 3), 252, np.uint8), "burnt out"),
        (np.full((240, 320, 3), (44, 84, 132), np.uint8), "strongly coloured"),
        (cv2.circle(under_warm_uneven_light(130), (99, 99), 40, (190, 40, 40), -1), "not plain"),
    ],
)
def test_what_is_not_a_well_lit_grey_card_is_refused(tmp_path, refusal, picture, words):
    show(tmp_path, picture)
    station = write_station(tmp_path, "absent.onnx", "belt", "view")
    assert words in refusal("calibrate", station.file)
    assert read_calibration(station).card is None


@pytest.mark.parametrize("degrees", [0, 25])
def test_a_known_length_gives_the_scale_until_the_file_is_edited(tmp_path, ripeline, degrees):
    picture = np.full((480, 640, 3), 120, np.uint8)
    corners = cv2.boxPoints(((320, 240), (399, 60), degrees)).round().astype(int)
    show(tmp_path, cv2.fillPoly(picture, [corners], (240, 240, 240)))
    station = write_station(tmp_path, "absent.onnx", "belt", "view")
    ripeline("calibrate", station.file, "--length-mm", 100)
    assert read_calibration(station).belt(station).mm_per_px == pytest.approx(0.25, rel=0.005)

    station.file.write_text(station.file.read_text().replace("0.75", "0.3"))
    assert read_calibration(station).mm_per_px(read_station(station.file)) == 0.3


def test_a_live_camera_is_locked_at_what_the_card_needed(tmp_path, model, monkeypatch, ripeline):
    station = write_station(tmp_path, model, "handheld", "picamera", f"{HOOD}[button]\npin = 5")
    card, levels = under_warm_uneven_light(100), wires(station.records)
    plug_in_picamera(monkeypatch, scene := Scene(lambda: card if levels[18] else card // 9))
    monkeypatch.setattr(metering, "WAKING_S", 0.1)
    ripeline("calibrate", station.file)
    calibration, locked = read_calibration(station), scene.opened[-1]
    assert np.mean(calibration.card.levels) == pytest.approx(CARD_LEVEL, rel=0.06)

    scene.opened.clear()
    said = ripeline("doctor", station.file).stdout
    assert scene.opened == [locked]
    assert "1% of it remains with the lights off" in said


def test_a_model_of_corrected_photos_grades_nothing_on_an_uncalibrated_camera(
    tmp_path, model, monkeypatch, capsys
):
    station = write_station(tmp_path, model, "belt", "picamera", '[running]\npin = 26\nactive = "high"')
    grader = Grader(model)
    grader.card = grader.card.model_copy(update={"colour_calibrated": True})
    monkeypatch.setattr("edge.station.run.Grader", lambda _: grader)
    plug_in_picamera(monkeypatch, Scene(lambda: under_warm_uneven_light(100)))
    with running(station):
        until(lambda: NOT_CALIBRATED in capsys.readouterr().err)
        assert wires(station.records)[26] == 0


def test_capture_in_the_hand_names_each_view_by_its_fruit(tmp_path, photos, ripeline, refusal):
    station = write_station(tmp_path, "absent.onnx", "handheld", photos / "ripe")
    for _ in range(2):
        ripeline("capture", station.file, "ripe", "-o", tmp_path / "new", "--views", 2, "--fruit", 2)
    names = [path.name.split("_", 1)[1] for path in (tmp_path / "new" / "ripe").iterdir()]
    assert sorted(names) == [f"fruit{n}_view{view}.jpg" for n in (1, 2) for view in (1, 1, 2, 2)]
    assert "cannot name a folder" in refusal("capture", station.file, "../ripe")


def test_capture_corrects_and_marks_photos_once_calibrated(tmp_path, ripeline):
    show(tmp_path, under_warm_uneven_light(130))
    station = write_station(tmp_path, "absent.onnx", "handheld", "view", HOOD)
    ripeline("calibrate", station.file)
    ripeline("capture", station.file, "card", "-o", tmp_path / "new")
    (photo,) = (tmp_path / "new" / "card").glob("*_fruit1_view1_calibrated.jpg")
    assert read_photo(photo).rgb.mean(axis=(0, 1)) == pytest.approx([CARD_LEVEL] * 3, abs=2)


def test_capture_on_a_belt_gives_photos_that_a_model_can_grade(tmp_path, model, clip, ripeline):
    station = write_station(tmp_path, "absent.onnx", "belt", clip)
    said = ripeline("capture", station.file, "mixed", "-o", tmp_path).output
    assert ("6 fruit" in said, ".jpg" in said) == (True, False)
    grader = Grader(model)
    labels = [
        grader.grade_file(next(tmp_path.glob(f"mixed/*_fruit{n}_view1.jpg")))[0].label for n in range(1, 7)
    ]
    assert labels == [fruit.label for fruit in DrawnBelt(6).passengers]


def test_doctor_says_where_fruit_ends_up_and_which_gates_cannot_keep_pace(tmp_path, model, clip, ripeline):
    servo = "servo = { rest_us = 1000, open_us = 1600, travel_ms = 120 }\npulse_ms = 130"
    gates = gate(17, '"unsure"') + gate(27, '"unripe"', "pulse_ms = 300") + gate(12, '"turning"', servo)
    result = ripeline("doctor", write_station(tmp_path, model, "belt", clip, gates).file)
    said = " ".join(result.stdout.split())
    assert result.exit_code == 0
    assert "unsure: the gate on pin 17" in said
    assert "unknown: off the end" in said
    assert "warning routing missed, late, and all fruit during a fault: off the end; packed with ripe" in said
    assert re.findall(r"(\w+) gates pin (\d+)", said) == [("ok", "17"), ("warning", "27"), ("warning", "12")]


def test_doctor_goes_on_after_a_failure(tmp_path, ripeline):
    result = ripeline("doctor", write_station(tmp_path, "absent.onnx", "belt", "absent.mp4").file)
    assert result.exit_code == 1
    assert re.findall(r"failed +(\w+)", result.stdout) == ["model", "camera"]


def test_doctor_pulses_a_gate_only_when_asked_and_never_while_stopped(
    tmp_path, model, clip, ripeline, refusal, monkeypatch
):
    tables = f'{gate()}[stop]\npin = 5\nreset_pin = 6\n[running]\npin = 26\nactive = "high"'
    station, energised, set_pin = write_station(tmp_path, model, "belt", clip, tables), [], Pins.set
    monkeypatch.setattr(
        Pins, "set", lambda *given: (given[2] and energised.append(given[1]), set_pin(*given))
    )
    monkeypatch.setattr("edge.station.setup.hands_on.start_process", partial(SteppedOutputs, Clock()))
    ripeline("doctor", station.file)
    assert set(energised) == {18}

    energised.clear()
    assert "on for 40 ms" in ripeline("doctor", station.file, "--pulse", 17).stdout
    (station.records / "stop.latched").touch()
    assert "press reset" in refusal("doctor", station.file, "--pulse", 17)
    assert energised == [17]
