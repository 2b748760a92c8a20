import json
import sqlite3
import threading
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from edge.errors import FileError
from edge.fruit import Box, Fruit, GradedFruit
from edge.records import calendar
from edge.records.calendar import Calendar
from edge.records.database import FILE_NAME, connect, crop_path
from edge.records.folder import sole_use
from edge.records.recorder import Recorder
from edge.records.settings import CropSettings

FRUIT = Fruit("ripe", 0.9, "ok", Box(0, 0, 9, 9), {"ripe": 0.9, "green": 0.1})
PICTURED = GradedFruit(FRUIT, np.full((40, 40, 3), 99, np.uint8))


def column(folder, name):
    with closing(connect(folder)) as database:
        return [value for (value,) in database.execute(f"SELECT {name} FROM fruit ORDER BY id")]


def kept(folder):
    return sorted(int(path.stem) for path in folder.glob("crops/*/*.jpg"))


def record(folder, count, **crops):
    with closing(Recorder(folder, "model", crops=CropSettings(**crops))) as recorder:
        for _ in range(count):
            recorder.add(PICTURED)
            recorder.flush()


def test_each_outcome_is_kept_and_a_crash_is_owned_up_to(tmp_path):
    with closing(Recorder(tmp_path, "model")) as recorder:
        recorder.settle(recorder.add(GradedFruit(FRUIT, gate=17)), "fired")
        recorder.settle(recorder.add(GradedFruit(FRUIT, gate=17)), "late")
        recorder.add(GradedFruit(FRUIT))
        recorder.add(GradedFruit(FRUIT, views=0))
        recorder.add(GradedFruit(FRUIT, gate=17))
    record(tmp_path, 1)
    assert column(tmp_path, "outcome") == ["fired", "missed", "passed", "missed", "interrupted", "passed"]
    assert json.loads(column(tmp_path, "probabilities")[0]) == FRUIT.probabilities


def test_a_disk_that_hangs_holds_up_no_caller_and_commits_nothing(tmp_path, monkeypatch):
    free, commit = threading.Event(), Recorder._commit
    monkeypatch.setattr(Recorder, "_commit", lambda *given: free.wait() and commit(*given))
    with closing(Recorder(tmp_path, "model")) as recorder:
        ids = [recorder.add(replace(PICTURED, gate=17)) for _ in range(500)]
        assert recorder.committed == 0
        free.set()
        recorder.flush()
        assert recorder.committed == 500
    assert column(tmp_path, "id") == ids


def test_the_oldest_crops_go_first_also_after_a_restart(tmp_path):
    record(tmp_path, 8, budget_mb=0.021)  # five blocks
    assert kept(tmp_path) == [4, 5, 6, 7, 8]
    record(tmp_path, 3, budget_mb=0.021)
    assert kept(tmp_path) == [7, 8, 9, 10, 11]
    assert crop_path(tmp_path, 11).read_bytes().startswith(b"\xff\xd8")


def test_on_a_full_disk_crops_go_first_and_then_the_station_stops(tmp_path, monkeypatch):
    record(tmp_path, 3)
    recorder = Recorder(tmp_path, "model")
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=0))
    recorder._database.execute("PRAGMA max_page_count = 1")  # no more than it has
    for _ in range(200):
        recorder.add(GradedFruit(FRUIT, gate=17))
    with pytest.raises(FileError, match=r"disk is full.*stopped; free some space"):
        recorder.close()
    assert kept(tmp_path) == []
    assert column(tmp_path, "id")[-1] == recorder.committed


def test_records_of_a_newer_format_are_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(FileError, match="newer format"):
        Recorder(tmp_path, "model")
    assert not (tmp_path / "damaged-1").exists()


def test_two_stations_cannot_share_records(tmp_path):
    with sole_use(tmp_path), pytest.raises(FileError, match="a station is running"), sole_use(tmp_path):
        pass


def test_rows_are_marked_until_a_phone_gives_the_time_which_lasts_until_a_reboot(tmp_path, monkeypatch):
    (boot := tmp_path / "boot_id").write_text("first")
    monkeypatch.setattr(calendar, "BOOT_ID", boot)
    monkeypatch.setattr(calendar, "this_board", lambda: "pi")
    monkeypatch.setattr(calendar, "kernel_clock_is_set", lambda: False)
    record(tmp_path, 1)
    Calendar(tmp_path).offer(2e9)
    record(tmp_path, 1)
    boot.write_text("second")
    record(tmp_path, 1)
    assert column(tmp_path, "clock_set") == [0, 1, 0]
    assert column(tmp_path, "time")[1] == pytest.approx(2e9, abs=600)
