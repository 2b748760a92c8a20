"""What users have stored, as a board goes forward to a new release, and back."""

import csv
import json
import os
import shutil
import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from edge.fruit import Box, Fruit, GradedFruit
from edge.lots.schema import BOOK
from edge.records import database
from edge.records.recorder import Recorder
from edge.records.schema import Schema
from edge.simulation.belt import DrawnBelt
from edge.simulation.station import run_stepped
from edge.station.calibration import read_calibration
from edge.station.config import read_station
from export.recipe import read_recipe

HERE = Path(__file__).parent
RELEASED = "released/62c8282"
FRUIT = Fruit("ripe", 0.9, "ok", Box(0, 0, 9, 9), {"ripe": 0.9}, measures={"diameter_mm": 61})


def record(folder, fruit):
    with closing(Recorder(folder, "model")) as recorder:
        recorder.add(GradedFruit(fruit))


def test_a_release_with_a_new_measure_leaves_records_that_the_one_before_goes_on_with(tmp_path, monkeypatch):
    record(tmp_path, FRUIT)
    with monkeypatch.context() as next_release:
        next_release.setitem(database.RECORDS.added_columns["fruit"], "girth_mm", "REAL")
        record(tmp_path, FRUIT.measured({"girth_mm": 70}))
    record(tmp_path, FRUIT)
    with closing(sqlite3.connect(tmp_path / database.FILE_NAME)) as file:
        assert file.execute("SELECT diameter_mm, girth_mm FROM fruit").fetchall() == [
            (61, None),
            (61, 70),
            (61, None),
        ]
        assert file.execute("PRAGMA user_version").fetchone() == (1,)


@pytest.fixture
def stored(request, tmp_path, monkeypatch):
    """A copy, as the working folder."""
    name = getattr(request, "param", "format-1")
    source = request.getfixturevalue("data").parent / name if name == RELEASED else HERE / name
    if not source.is_dir():
        pytest.skip("the first release's files are absent")
    shutil.copytree(source, tmp_path / "stored", copy_function=shutil.copyfile)
    for folder in tmp_path.rglob("*"):
        folder.chmod(0o755)
    monkeypatch.chdir(tmp_path / "stored")
    return tmp_path / "stored"


def assert_still_says(new, old):
    """A release may add to an answer."""
    if isinstance(old, dict):
        for name, value in old.items():
            assert_still_says(new[name], value)
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_still_says(*pair)
    else:
        assert new == (pytest.approx(old, abs=1e-3) if isinstance(old, float) else old)


def table(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.mark.parametrize("stored", ["format-1", "format-2", "format-3", RELEASED], indirect=True)
def test_a_stored_model_gives_the_same_grades(stored, ripeline):
    answers = [*map(json.loads, Path("answers/grade.jsonl").read_text().splitlines())]
    assert answers
    for old in answers:
        assert_still_says(json.loads(ripeline("grade", "model.onnx", old["file"], "--json").stdout), old)


@pytest.mark.parametrize("stored", ["format-1", RELEASED], indirect=True)
def test_stored_records_give_the_same_reports_and_the_open_lot_goes_on(stored, ripeline):
    def lot(number):
        return json.loads(ripeline("lot", "report", "station.toml", number, "--json").stdout)

    rows = table(Path("answers/report.csv").read_text())
    now = table(ripeline("report", "station.toml", "--csv").stdout)
    assert_still_says(now, rows)
    assert list(now[0])[: len(rows[0])] == list(rows[0])
    before, station = lot(2)["fruit"], read_station(stored / "station.toml")
    if station.belt:
        assert_still_says(lot(2), json.loads(Path("answers/lot-2.json").read_text()))
        run_stepped(station, DrawnBelt(6).frames)
    else:
        ripeline("run", "station.toml")

    more = len(table(ripeline("report", "station.toml", "--csv").stdout)) - len(rows)
    assert (more > 0, lot(2)["fruit"], lot(2)["closed"]) == (True, before + more, None)
    assert_still_says(lot(1), json.loads(Path("answers/lot-1.json").read_text()))
    assert ripeline("dismiss", "station.toml").stdout == "There are no notices\n"
    assert ripeline("corrections", "station.toml", "-o", "corrected").exit_code == 0
    assert list(Path("corrected").rglob("*.jpg"))


def test_a_stored_recipe_index_and_calibration_open(stored, ripeline):
    assert read_recipe("recipe.toml").size == 64
    assert read_calibration(read_station(stored / "station.toml")).card.levels[0][0] == (120, 120, 120)
    answer = json.loads(ripeline("grade", "model.onnx", "photos/ripe.jpg", "--json", "--similar").stdout)
    assert answer["fruits"][0]["similar"][0]["label"] == "ripe"


def dump(path):
    with closing(sqlite3.connect(path)) as file:
        return list(file.iterdump())


@pytest.mark.parametrize("schema", [database.RECORDS, BOOK], ids=lambda schema: schema.file_name)
def test_an_upgrade_that_is_killed_at_any_step_changes_nothing(stored, schema):
    path, lacking = stored / "records" / schema.file_name, Schema._lacking
    before = dump(path)
    for steps in count(1):

        def until_killed(schema, file, steps=steps):
            for done, statement in enumerate(lacking(schema, file), 1):
                yield statement
                if done == steps:
                    os._exit(9)

        if not (child := os.fork()):
            Schema._lacking = until_killed
            schema.open(path).close()
            os._exit(0)
        if os.waitpid(child, 0)[1] == 0:
            break
        assert dump(path) == before
    assert steps > 3
    assert dump(path) != before
