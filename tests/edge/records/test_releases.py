"""Records as a board goes forward to a new release, and back."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from edge.fruit import Box, Fruit, GradedFruit
from edge.records import database
from edge.records.recorder import Recorder

FRUIT = Fruit("ripe", 0.9, "ok", Box(0, 0, 9, 9), {"ripe": 0.9}, measures={"diameter_mm": 61})


def record(folder, fruit):
    with closing(Recorder(folder, "model")) as recorder:
        recorder.add(GradedFruit(fruit))


def test_a_release_with_a_new_measure_leaves_records_that_the_one_before_goes_on_with(tmp_path, monkeypatch):
    record(tmp_path, FRUIT)
    with monkeypatch.context() as next_release:
        next_release.setitem(database.ADDED["fruit"], "length_mm", "REAL")
        record(tmp_path, FRUIT.measured("length_mm", 70))
    record(tmp_path, FRUIT)
    with closing(sqlite3.connect(tmp_path / database.FILE_NAME)) as file:
        assert file.execute("SELECT diameter_mm, length_mm FROM fruit").fetchall() == [
            (61, None),
            (61, 70),
            (61, None),
        ]
        assert file.execute("PRAGMA user_version").fetchone() == (1,)


def test_what_the_first_release_stored_gives_the_same_answers(data, tmp_path, ripeline, monkeypatch):
    if not (released := data.parent / "released" / "62c8282").is_dir():
        pytest.skip("the first release's files are absent")
    shutil.copytree(released, tmp_path, dirs_exist_ok=True, copy_function=shutil.copyfile)
    for folder in (tmp_path, *tmp_path.rglob("*")):
        folder.chmod(0o755)
    monkeypatch.chdir(tmp_path)
    assert (
        ripeline("report", "station.toml", "--csv").stdout.split()
        == Path("answers/report.csv").read_text().split()
    )
    stored = [*map(json.loads, Path("answers/grade.jsonl").read_text().splitlines())]
    for old in stored:
        [new] = json.loads(ripeline("grade", "model.onnx", old["file"], "--json").stdout)["fruits"]
        for name, value in old["fruits"][0].items():
            assert new[name] == (value if isinstance(value, str) else pytest.approx(value, abs=1e-3))
