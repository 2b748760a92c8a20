import unicodedata

import pytest

from edge.errors import FileError
from edge.station.config import read_station
from tests.fakes.stations import BELT, gate, write_station

TEXT = (
    'mode = "belt"\nboard = "simulated"\nmodel = "models/new.onnx"\nrecords = "records"\n'
    f'[camera]\nsource = "clips/a.mp4"\n{BELT}' + gate(takes='"mûr"')
)
SERVO = "servo = { rest_us = 1000, open_us = 1600, travel_ms = 100 }\npulse_ms = 200"


def read(folder, content):
    (folder / "station.toml").write_bytes(content)
    return read_station(folder / "station.toml")


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace('"models/new.onnx"', r"'models\new.onnx'").replace("clips/", r"clips\\").encode(),
        unicodedata.normalize("NFD", TEXT).encode(),
    ],
    ids=["Notepad", "backslashes", "accents apart"],
)
def test_a_file_saved_on_another_system_reads_the_same(tmp_path, saved):
    station = read(tmp_path, saved)
    assert station == read(tmp_path, TEXT.encode())
    assert (station.model, station.gates[0].takes) == (tmp_path / "models" / "new.onnx", ["mûr"])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("pulse_ms", "puls_ms", 'gates #1: unknown key "puls_ms"; did you mean "pulse_ms"?'),
        ("[camera]", "[kamera]", 'did you mean "camera"?'),
        ('active = "high"\n', "", "active is missing"),
        ("pin = 17", "pin = 40", "less than or equal to 27"),
        ("pulse_ms = 40", "pulse_ms = 40000", "less than or equal to 5000"),
        ("pulse_ms = 40", "pulse_ms = 40\nlane = 2", "raise [belt] lanes"),
        ("pulse_ms = 40", "pulse_ms = 40\nmin_mm = 70\nmax_mm = 60", "no fruit would fit"),
        ("[belt]", "[[lights]]\npin = 17\n[belt]", "pin 17 is used 2 times"),
        ("[belt]", "[stop]\npin = 5\n[belt]", "reset_pin is missing"),
        ("[belt]", "[buzzer]\npin = 5\n[belt]", '[buzzer] is for mode = "handheld"'),
        (BELT, "", "[belt] is missing"),
        ("models/new", r"models\new", "with / between its folders"),
        ("0.75", "0,75", "line 9 is not TOML"),
        ("mode =", "format = 2\nmode =", "upgrade"),
    ],
)
def test_a_mistake_gets_one_line_that_names_the_file_and_the_cause(tmp_path, refusal, old, new, words):
    (path := tmp_path / "station.toml").write_text(TEXT.replace(old, new), encoding="utf-8")
    line = refusal("run", path)
    assert str(path) in line
    assert words in line


def test_a_class_that_the_model_lacks_is_refused_before_any_pin_is_taken(tmp_path, model, refusal):
    station = write_station(tmp_path, model, "belt", "usb", gate(takes='"Ripe"'))
    assert 'did you mean "ripe"?' in refusal("run", station.file)
    assert not station.records.exists()


def test_a_missing_video_is_named(tmp_path, model, refusal):
    station = write_station(tmp_path, model, "belt", "absent.mp4")
    assert "absent.mp4: there is no such video" in refusal("run", station.file)


@pytest.mark.parametrize(
    ("board", "source", "tables", "words"),
    [
        ("pi", "csi", "", 'source = "picamera"'),
        ("pi", "usb", gate(17, more=SERVO), "pin 17 lacks"),
        ("pi", "usb", gate(13, more=SERVO) + gate(19, more=SERVO), "two PWM outputs"),
        ("jetson", "usb", gate(19, more=SERVO), "use one of 12, 13, 22"),
    ],
)
def test_a_station_must_fit_its_board(tmp_path, board, source, tables, words):
    with pytest.raises(FileError, match=words):
        write_station(tmp_path, "model.onnx", "belt", source, tables).check_board(board)
