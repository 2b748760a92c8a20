from functools import partial

import cv2
import numpy as np
import pytest

from edge import Grader
from edge.errors import RipelineError
from edge.lots.book import Book
from edge.lots.grades import correct, find_grade, set_undone
from edge.lots.report import lot_report
from edge.lots.teaching import export_corrections
from edge.simulation.belt import DrawnBelt
from edge.simulation.drawing import SKINS, DrawnFruit
from edge.simulation.station import run_stepped, station_text
from edge.station.config import read_station
from export.jobs.train import train
from tests.edge.lots.ramp import NOON, rules

GOLDEN = {**SKINS, "ripe": (205, 200, 80)}  # a variety that ripens yellow, where the model knows only red


def wrong_grades(model):
    """Of 30 photos that no one corrected."""
    rng, grader, wrong = np.random.default_rng(7), Grader(model), 0
    for name, skin in list(GOLDEN.items()) * 10:
        rgb = np.full((160, 160, 3), 235, np.uint8)
        DrawnFruit.random(skin, rng).paint(rgb, 80, 80, 100)
        wrong += grader.grade(rgb)[0].label != name
    return wrong


def test_wrong_grades_are_corrected_and_the_retrained_model_makes_fewer(model, photos, tmp_path, ripeline):
    belt = DrawnBelt(20, 800, kinds={name: partial(DrawnFruit.random, skin) for name, skin in GOLDEN.items()})
    (tmp_path / "model.onnx").symlink_to(model)
    (tmp_path / "station.toml").write_text(station_text(belt))
    station = read_station(tmp_path / "station.toml")
    run_stepped(station, belt.frames)

    book = Book(station.records)
    for number, passenger in enumerate(belt.passengers, 1):
        if find_grade(book, number).label != passenger.label:
            correct(book, number, passenger.label, NOON)
    book.close()
    corrected, new = tmp_path / "corrected", tmp_path / "new.onnx"
    assert "ripe" in ripeline("corrections", station.file, "-o", corrected).stdout
    trained = ripeline("train", photos, corrected, "--recipe", "handcrafted", "--against", model, "-o", new)
    assert trained.exit_code == 0, trained.output

    assert wrong_grades(model) >= 8
    assert wrong_grades(new) <= 2
    [compared] = [p for p in Grader(new).card.scores["against"]["parts"] if not p["trained_old"]]
    assert compared["new_error"] < compared["old_error"]


def test_a_new_class_counts_in_its_lot_and_is_learnt(model, photos, ramp, tmp_path):
    ramp.restart(classes=list(SKINS))
    lot = ramp.start(table=rules(limits=[{"classes": ["unripe"], "at_most_percent": 20}]))
    ramp.grade("ripe", 40)
    rng, rotten = np.random.default_rng(0), np.full((6, 160, 160, 3), 235, np.uint8)
    for rgb in rotten:
        DrawnFruit.random((70, 45, 30), rng).paint(rgb, 80, 80, 100)
    first, second, *others = (
        ramp.grade("unripe", photo=cv2.imencode(".jpg", rgb[..., ::-1])[1].tobytes()) for rgb in rotten[1:]
    )
    with pytest.raises(RipelineError, match="no class"):
        correct(ramp.book, first, "rotten", NOON)
    with pytest.raises(RipelineError, match="names a folder"):
        correct(ramp.book, first, "../rotten", NOON, new=True)
    correct(ramp.book, first, "rotten", NOON, new=True)
    assert correct(ramp.book, second, " Rotten", NOON, new=True).correction == "rotten"
    for fruit in others:
        correct(ramp.book, fruit, "rotten", NOON)

    report = lot_report(ramp.book, lot)
    assert (report.classes["rotten"].count, report.verdict.result) == (5, "check by hand")
    ramp.grade("ripe", 100)
    assert lot_report(ramp.book, lot).verdict.result == "accept"

    assert export_corrections(ramp.records, tmp_path / "corrected").photos == {"rotten": 5}
    new = train([photos, tmp_path / "corrected"], tmp_path / "new.onnx", against=model).model
    assert Grader(new).grade(rotten[0])[0].label == "rotten"


def test_exporting_again_follows_second_thoughts_and_leaves_other_files(ramp, tmp_path):
    folder = tmp_path / "corrected"
    (folder / "ripe").mkdir(parents=True)
    (folder / "ripe" / "mine.jpg").write_bytes(b"mine")
    for jpeg in (b"1", b"2", b"3"):
        correct(ramp.book, ramp.grade("unripe", photo=jpeg), "overripe", NOON)
    for crop in (ramp.records / "crops").rglob("*.jpg"):
        crop.unlink()
    assert export_corrections(ramp.records, folder).photos == {"overripe": 3}

    correct(ramp.book, 1, "ripe", NOON)
    correct(ramp.book, 2, None, NOON)
    set_undone(ramp.book, [3], True, NOON)
    assert export_corrections(ramp.records, folder).photos == {"ripe": 1}
    assert [path.name for path in folder.iterdir() if path.is_dir()] == ["ripe"]
    assert {path.read_bytes() for path in folder.rglob("*.jpg")} == {b"mine", b"1"}


def test_a_class_name_cannot_lead_out_of_the_folder(ramp, tmp_path):
    ramp.restart(classes=["../elsewhere"])
    correct(ramp.book, ramp.grade("ripe", photo=b"1"), "../elsewhere", NOON)
    with pytest.raises(RipelineError, match="cannot be a folder"):
        export_corrections(ramp.records, tmp_path / "corrected")
    assert not (tmp_path / "elsewhere").exists()
