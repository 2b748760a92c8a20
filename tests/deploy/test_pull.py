"""pull, through a real sshd."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from deploy.agent.records import BLOCK
from deploy.fleet.pull import _inside
from edge.errors import RipelineError
from edge.records.database import connect, crop_path
from tests.deploy.samples import make_records


@pytest.fixture
def board(new_board, sshd):
    board = new_board()
    board.machine.run("systemd-sysusers")
    sshd.add("shed", board.root)
    return board


@pytest.fixture
def pull(fleet, tmp_path):
    return lambda: fleet("pull", "shed", "-o", tmp_path / "it's $here")[0]


@pytest.fixture
def copy(tmp_path):
    return tmp_path / "it's $here" / "shed"


def column(database, query):
    with closing(sqlite3.connect(database)) as connection:
        return [value for (value,) in connection.execute(query)]


def test_pulling_again_fetches_only_what_is_new(board, pull, copy):
    make_records(board.records, fruit=3)
    for name in ("pin.txt", "page.key", "calibration.json"):
        (board.records / name).write_text(name)
    with closing(sqlite3.connect(board.records / "lots.sqlite")) as lots, lots:
        lots.execute("CREATE TABLE correction AS SELECT randomblob(?) AS photo", (20 * BLOCK,))

    with closing(connect(board.records)):  # as a running station does, this keeps new rows in the log
        make_records(board.records, fruit=2)
        assert pull()["detail"] == f"5 new fruit and 5 new photos in {copy}"
        assert {path.name for path in copy.iterdir()} == {
            "records.sqlite",
            "lots.sqlite",
            "crops",
            "calibration.json",
        }
        assert pull()["bytes"] == 0

        crop_path(board.records, 1).unlink()  # the station has made room
        make_records(board.records, fruit=4)
        outcome = pull()
    assert outcome["detail"] == f"4 new fruit and 4 new photos in {copy}"
    assert outcome["bytes"] < 2 * BLOCK
    assert column(copy / "records.sqlite", "SELECT id FROM fruit") == list(range(1, 10))
    assert [crop_path(copy, n).read_text() for n in range(1, 10)] == [f"ripe {n}" for n in range(1, 10)]
    assert column(copy / "lots.sqlite", "SELECT length(photo) FROM correction") == [20 * BLOCK]


def test_a_reflashed_board_does_not_overwrite_what_was_pulled(board, pull, copy):
    make_records(board.records, fruit=2)
    pull()
    shutil.rmtree(board.records)
    make_records(board.records, fruit=3, label="green")
    assert "3 new fruit and 3 new photos" in pull()["detail"]
    earlier = copy.with_name("shed.earlier-1")
    assert column(earlier / "records.sqlite", "SELECT label FROM fruit") == ["ripe"] * 2
    assert (crop_path(earlier, 1).read_text(), crop_path(copy, 1).read_text()) == ("ripe 1", "green 1")


def test_a_board_that_has_gone_back_to_old_records_does_not_overwrite_what_was_pulled(board, pull, copy):
    make_records(board.records, fruit=2)
    old = (board.records / "records.sqlite").read_bytes()
    make_records(board.records, fruit=3)
    pull()
    (board.records / "records.sqlite").write_bytes(old)
    make_records(board.records, fruit=4, label="green")
    assert "shed.earlier-1" in pull()["detail"]
    assert (
        column(copy.with_name("shed.earlier-1") / "records.sqlite", "SELECT label FROM fruit") == ["ripe"] * 5
    )


def test_a_pull_that_is_cut_off_is_finished_by_the_next(board, pull, copy):
    make_records(board.records, fruit=6)
    for step in (r"open .*/records\.sqlite", r"open .*/4\.jpg"):
        board.write("cut", step)
        assert "connection was lost" in pull()["detail"]
    (board.root / "cut").unlink()
    assert pull()["ok"]
    assert column(copy / "records.sqlite", "SELECT count(*) FROM fruit") == [6]
    assert sorted(path.name for path in copy.rglob("crops/*/*")) == [f"{n}.jpg" for n in range(1, 7)]
    assert [path.name for path in copy.parent.iterdir()] == ["shed"]


@pytest.mark.parametrize("name", ["../up", "/etc/x", "crops\\..\\..\\x", "C:x"])
def test_a_board_cannot_write_outside_its_folder(tmp_path, name):
    with pytest.raises(RipelineError, match="outside its records"):
        _inside(tmp_path, name)
