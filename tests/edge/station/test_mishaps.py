"""What befalls a station's files, and what its operator then sees."""

import csv
import json
import re
import shutil
import sqlite3
from collections import Counter
from contextlib import closing

import cv2
import numpy as np
import pytest

from edge.errors import RipelineError
from edge.hardware.boards.simulated import wires
from edge.lots.book import Book, Moment
from edge.lots.grades import correct
from edge.simulation.belt import DrawnBelt
from edge.simulation.station import run_stepped
from edge.station.config import read_station
from export.jobs.train import train
from tests.fakes.stations import changes, gate, pin_log, replay, rows, write_station

LIMIT = '[[lots.limits]]\nclasses = ["{}"]\nat_most_percent = 60\n'
ANY = '"ripe", "turning", "unripe", "unsure", "unknown"'
PAGE_BYTES = 4096


class Mill:
    """A handheld station, driven as its operator would."""

    def __init__(self, folder, model, photos, ripeline):
        self.folder, self.records, self._photos, self._ripeline = folder, folder / "records", photos, ripeline
        self.set_up(model)

    def set_up(self, model, limited="unripe"):
        self.model, self._limit = model, LIMIT.format(limited)
        self.file = write_station(self.folder, model, "handheld", "tray", self._limit).file

    def grade(self, name, count=4):
        shutil.rmtree(tray := self.folder / "tray", ignore_errors=True)
        tray.mkdir()
        for photo in sorted((self._photos / name).iterdir())[:count]:
            shutil.copy(photo, tray)
        replay(read_station(self.file))

    def run(self, command, *words):
        return self._ripeline(*command.split(), self.file, *words)

    def lot(self, number):
        return json.loads(self.run("lot report", number, "--json").stdout)

    def counts(self, number):
        lot = self.lot(number)
        return +Counter({name: each["count"] for name, each in (lot["classes"] | lot["ungraded"]).items()})

    def correct(self, fruit, label):
        with closing(Book(self.records)) as book:
            correct(book, fruit, label, Moment(0))

    def crops(self):
        return {path.name: path.read_bytes() for path in self.records.glob("crops/*/*")}

    def copy_of(self, name):
        with (
            closing(sqlite3.connect(self.records / name)) as source,
            closing(sqlite3.connect(self.folder / name)) as copy,
        ):
            source.backup(copy)
        return (self.folder / name).read_bytes()

    def overwrite(self, name, content):
        for path in self.records.glob(f"{name}-*"):
            path.unlink()
        (self.records / name).write_bytes(content)

    def zero_the_page_of(self, name, table):
        content = bytearray(self.copy_of(name))
        with closing(sqlite3.connect(self.folder / name)) as copy:
            [(page,)] = copy.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table])
        content[(page - 1) * PAGE_BYTES : page * PAGE_BYTES] = bytes(PAGE_BYTES)
        self.overwrite(name, content)


@pytest.fixture
def mill(tmp_path, model, photos, ripeline):
    return Mill(tmp_path, model, photos, ripeline)


@pytest.fixture(scope="module")
def renamed(photos, tmp_path_factory):
    """A model whose unripe fruit are a class called "unknown"."""
    folder = shutil.copytree(photos, tmp_path_factory.mktemp("renamed") / "photos")
    (folder / "unripe").rename(folder / "unknown")
    (recipe := folder.with_name("quick.toml")).write_text(
        'size = 32\nfeatures = ["mean-lab"]\nclassifier = { name = "ridge", alpha = 0.3 }'
    )
    train(folder, model := folder.with_name("model.onnx"), str(recipe))
    return model


def test_a_lot_is_not_started_on_a_misspelt_limit(mill, model):
    mill.set_up(model, limited="Unripe")
    assert 'did you mean "unripe"' in mill.run("lot start", "A").stderr


def test_a_limit_that_the_grading_model_cannot_check_accepts_nothing(mill, renamed):
    mill.run("lot start", "A")
    mill.set_up(renamed, limited="ripe")
    mill.grade("unripe", 12)
    assert mill.lot(1)["verdict"]["result"] == "check by hand"
    assert "has no class unripe" in mill.run("lot close").stdout


def test_old_records_copied_back_give_no_number_twice_and_a_backup_mends_them(mill, tmp_path):
    mill.grade("ripe")
    old = mill.copy_of("records.sqlite")
    mill.run("lot start", "A")
    mill.grade("unripe")
    mill.correct(5, "turning")
    mill.run("backup", "-o", tmp_path / "backup")
    mill.overwrite("records.sqlite", old)
    mill.grade("ripe")

    assert mill.counts(1) == {"ripe": 4, "lost": 4}
    assert mill.lot(1)["verdict"]["result"] == "check by hand"
    assert "#5 - #8" in mill.run("report").stderr
    assert "4 fruit and 0 lots have been put back" in mill.run("restore", tmp_path / "backup").stdout
    assert mill.counts(1) == {"ripe": 4, "unripe": 3, "turning": 1}
    assert mill.run("report").stderr == ""


def test_an_old_lot_book_copied_back_lets_no_load_into_another(mill):
    mill.run("lot start", "A")
    mill.grade("ripe")
    old = mill.copy_of("lots.sqlite")
    mill.run("lot close")
    mill.run("lot start", "B")
    mill.overwrite("lots.sqlite", old)
    assert "lost lots or corrections" in mill.run("lot close").stderr
    mill.grade("unripe")
    assert "unripe" not in mill.counts(1)
    assert mill.lot(1)["verdict"]["result"] == "check by hand"
    assert mill.run("lot start", "C").stdout == "Lot 3 is open\n"


def test_emptied_records_are_damage_and_cost_no_crop(mill):
    mill.grade("ripe")
    crops = mill.crops()
    mill.overwrite("records.sqlite", b"")
    mill.grade("unripe")
    assert crops.items() < mill.crops().items()
    assert [row["id"] for row in rows(read_station(mill.file))] == [5, 6, 7, 8]
    assert "damaged or deleted" in mill.run("report").stderr


def test_an_emptied_lot_book_costs_no_exported_correction(mill, tmp_path):
    mill.grade("ripe")
    mill.correct(1, "turning")
    mill.run("corrections", "-o", tmp_path / "corrected")
    [photo] = (tmp_path / "corrected").rglob("*.jpg")
    mill.overwrite("lots.sqlite", b"")
    assert mill.run("corrections", "-o", tmp_path / "corrected").exit_code == 1
    mill.grade("ripe")
    assert mill.run("corrections", "-o", tmp_path / "corrected").exit_code == 0
    assert photo.exists()


@pytest.mark.parametrize("table", ["fruit", "run", "identity", "due"])
def test_a_ruined_page_costs_only_itself_and_the_operator_is_told_until_they_answer(mill, table):
    mill.run("lot start", "A")
    mill.grade("ripe")
    mill.correct(1, "turning")
    mill.zero_the_page_of("records.sqlite", table)
    for _ in range(2):
        mill.grade("turning", 1)
        assert "damaged-1" in mill.run("lot list").stderr
    assert mill.counts(1) == ({"lost": 4, "turning": 2} if table == "fruit" else {"ripe": 3, "turning": 3})
    assert "damaged-1" in mill.run("doctor").stdout
    mill.run("dismiss")
    assert mill.run("lot list").stderr == ""


def test_a_ruined_page_of_the_lot_book_is_a_clear_error_until_the_station_mends_it(mill):
    mill.run("lot start", "A")
    mill.grade("ripe")
    mill.correct(1, "turning")
    mill.zero_the_page_of("lots.sqlite", "amendment")
    assert "the records are damaged; restart the station" in mill.run("lot report").stderr
    mill.grade("ripe", 1)
    assert mill.counts(1) == {"ripe": 4, "turning": 1}


def test_records_deleted_during_a_run_stop_the_gates_and_are_put_back(tmp_path, model):
    station, belt = write_station(tmp_path, model, "belt", "belt.mp4", gate(17, ANY)), DrawnBelt(20)

    def frames(clock):
        for frame in belt.frames(clock):
            if frame.seconds > 1.5:
                (station.records / "records.sqlite").unlink(missing_ok=True)
            yield frame

    with pytest.raises(RipelineError, match="deleted or replaced"):
        run_stepped(station, frames, pin_log(station))
    assert sum(level for _, level in changes(station, 17)) < len(rows(station)) < belt.count
    assert not wires(station.records)[17]


@pytest.mark.parametrize(
    "name", ["records/records.sqlite", "records/lots.sqlite", "station.toml", "notes.txt"]
)
def test_a_pin_log_overwrites_nothing_but_a_pin_log(mill, name):
    mill.grade("ripe", 1)
    (mill.folder / "notes.txt").write_text("mine")
    before = (mill.folder / name).read_bytes()
    assert mill.run("run", "--pin-log", mill.folder / name).exit_code == 1
    assert (mill.folder / name).read_bytes() == before


def test_a_backup_is_refused_where_it_would_overwrite(mill, tmp_path):
    mill.grade("ripe", 1)
    assert "would overwrite" in mill.run("backup", "-o", mill.records / "copy").stderr
    assert "exists already" in mill.run("backup", "-o", tmp_path / "tray").stderr
    assert "no records.sqlite" in mill.run("restore", tmp_path / "tray").stderr


def test_a_restore_sets_aside_records_that_were_begun_afresh(mill, tmp_path):
    mill.run("lot start", "A")
    mill.grade("ripe")
    mill.run("backup", "-o", tmp_path / "backup")
    crops = mill.crops()
    shutil.rmtree(mill.records)
    mill.grade("unripe", 2)
    assert "replaced-1" in mill.run("restore", tmp_path / "backup").stdout
    assert (mill.counts(1), mill.crops()) == ({"ripe": 4}, crops)
    assert len(list(mill.records.glob("replaced-1/crops/*/*"))) == 2


@pytest.mark.parametrize("written", [None, 0.5])
def test_with_its_calibration_gone_no_gate_fires_on_a_scale_that_nobody_gave(
    tmp_path, model, ripeline, written
):
    file, belt = tmp_path / "station.toml", DrawnBelt(4)
    ripeline("init", model, "-o", file, "--mode", "belt", "--good", "ripe")
    text = re.sub(r"(?m)^source = .*", 'source = "view"', file.read_text())
    file.write_text(re.sub(r"(?m)^mm_per_px = \S+", f"mm_per_px = {written}", text) if written else text)
    ruler = np.full((480, 640, 3), 120, np.uint8)
    ruler[200:260, 120:520] = 240
    (tmp_path / "view").mkdir()
    cv2.imwrite(str(tmp_path / "view" / "a.png"), ruler)
    assert ripeline("calibrate", file, "--length-mm", 400 * belt.mm_per_px).exit_code == 0

    station = read_station(file)
    (station.records / "calibration.json").unlink()
    run_stepped(station, belt.frames, pin_log(station))
    assert changes(station, station.gates[0].pin) == []
    assert {row["diameter_mm"] for row in rows(station)} == {None}
    assert "scale is known" in " ".join(ripeline("doctor", file).stdout.split())


def test_a_class_called_unknown_is_kept_apart_from_strangers(tmp_path, renamed, ripeline):
    belt = DrawnBelt(6)
    station = write_station(tmp_path, renamed, "belt", "belt.mp4", gate(17, '"unknown"'))
    station.file.write_text(station.file.read_text() + "[thresholds]\nunknown = 1e9\n")
    run_stepped(read_station(station.file), belt.frames)
    station.file.write_text(station.file.read_text().replace("1e9", "-1e9"))
    run_stepped(read_station(station.file), belt.frames)

    of_the_class = str(sum(fruit.label == "unripe" for fruit in belt.passengers))
    lines = [" ".join(line.split()) for line in ripeline("report", station.file).stdout.splitlines()]
    assert f"unknown (class) {of_the_class} {of_the_class} 0 0" in lines
    assert "unknown 6 0 0 0" in lines


def test_the_report_and_its_csv_count_corrections_as_a_lot_does(mill):
    mill.run("lot start", "A")
    mill.grade("ripe")
    mill.correct(1, "turning")
    mill.run("lot undo")
    table = {line.split()[0]: line.split()[1] for line in mill.run("report").stdout.splitlines()}
    listed = Counter(
        row["counts_as"] for row in csv.DictReader(mill.run("report", "--csv").stdout.splitlines())
    )
    assert (table["ripe"], table["turning"], table["all"]) == ("2", "1", "3")
    assert listed == mill.counts(1) + Counter({"": 1})


def test_undo_never_reaches_a_closed_lot(mill):
    mill.run("lot start", "A")
    mill.grade("ripe")
    mill.run("lot close")
    assert "no grade to undo" in mill.run("lot undo").stderr
    assert mill.counts(1) == {"ripe": 4}


@pytest.mark.parametrize("tonnes", ["4.235", "4.996"])
def test_a_weight_is_the_same_everywhere(mill, tmp_path, tonnes):
    mill.run("lot start", "A", "--weight-t", tonnes)
    assert f"lot,weight_t,{tonnes}," in mill.run("lot report", "--csv", "-o", tmp_path / "lot.html").stdout
    assert f">{tonnes}<" in (tmp_path / "lot.html").read_text()


def test_a_correction_with_no_photo_is_owned_up_to(mill, tmp_path):
    mill.file.write_text(mill.file.read_text() + "[crops]\nbudget_mb = 0\n")
    mill.grade("ripe", 1)
    mill.correct(1, "turning")
    assert "1 corrected, with no photo" in mill.run("corrections", "-o", tmp_path / "corrected").stdout


def test_a_photo_that_a_person_has_filed_again_stays_where_they_put_it(mill, tmp_path):
    mill.grade("ripe", 1)
    mill.correct(1, "turning")
    mill.run("corrections", "-o", folder := tmp_path / "corrected")
    (folder / "turning").rename(folder / "unripe")
    assert "is in unripe, where the station has turning" in mill.run("corrections", "-o", folder).stdout
    assert [path.parent.name for path in folder.rglob("*.jpg")] == ["unripe"]


def test_lost_numbers_stay_used_on_a_new_card(mill, tmp_path):
    mill.run("lot start", "A")
    mill.grade("ripe")
    old = mill.copy_of("records.sqlite")
    mill.grade("unripe")
    mill.overwrite("records.sqlite", old)
    mill.run("restore", shutil.copytree(mill.records, tmp_path / "copy"))
    mill.run("backup", "-o", tmp_path / "backup")
    shutil.rmtree(mill.records)
    mill.run("restore", tmp_path / "backup")
    mill.grade("turning", 1)
    assert mill.counts(1) == {"ripe": 4, "lost": 4, "turning": 1}
