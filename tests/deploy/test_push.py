"""push and rollback, through a real sshd, to boards in scratch folders."""

import csv
import fcntl
import json
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import onnx
import pytest

from deploy.agent.updates import Updater
from deploy.boards import BOARDS
from deploy.bundle.build import build_bundle
from deploy.bundle.file import Bundle
from deploy.fleet.hosts import Host
from deploy.fleet.link import Ssh, connect
from edge.errors import RipelineError
from tests.deploy.samples import make_records, rebundle
from tests.deploy.scratch import ScratchBoard
from tests.deploy.sshd import free_port

REWIRED = ["gpio=17=op,dl,pd", "gpio=23=op,dl,pd", "dtparam=strict_gpiod"]
SORT_SIX = """
import pathlib, sys, edge
from edge.simulation.belt import DrawnBelt
from edge.simulation.station import run_stepped
from edge.station.config import read_station
assert pathlib.Path(edge.__file__).is_relative_to(pathlib.Path.cwd())
run_stepped(read_station(pathlib.Path(sys.argv[1])), DrawnBelt(6).frames)
"""


@pytest.fixture
def first(toy):
    return toy("works first")


@pytest.fixture
def board(new_board, sshd, fleet, first):
    """Runs `first`, and must still have its records when the test ends."""
    board = new_board()
    sshd.add("board", board.root)
    [outcome] = fleet("push", first.path, "board", "--setup")
    assert outcome["ok"], outcome
    (board.records / "calibration.json").write_text("precious")
    yield board
    assert (board.records / "calibration.json").read_text() == "precious"


def test_a_model_update_sends_the_model_and_can_be_rolled_back(
    board, fleet, first, toy, monkeypatch, tmp_path
):
    plain, logged = Ssh.command, ["ssh", "-oLogLevel=VERBOSE", "-E", tmp_path / "log"]
    monkeypatch.setattr(Ssh, "command", lambda ssh, host: logged + plain(ssh, host)[1:])
    second = toy("works " + random.Random(0).randbytes(50_000).hex())
    [pushed] = fleet("push", second.path, "board")
    assert pushed["bytes"] == second.manifest.files["model.onnx"].size
    [on_the_wire] = re.findall(r"Transferred: sent (\d+)", (tmp_path / "log").read_text())
    assert pushed["bytes"] < int(on_the_wire) < pushed["bytes"] + 35_000
    assert (pushed["running"], pushed["model"]) == (True, second.manifest.model_id)
    assert board.running == pushed["release"] == second.manifest.id
    assert f"made safe by {first.manifest.id}" in board.read("run/journal")

    before = board.read("run/state")
    assert fleet("push", second.path, "board")[0]["detail"] == "up to date"
    assert board.read("run/state") == before

    assert fleet("rollback", "board")[0]["release"] == board.running == first.manifest.id
    assert fleet("rollback", "board")[0]["release"] == second.manifest.id


def test_a_release_that_does_not_come_up_is_taken_back(board, fleet, first, toy):
    for model, watch, said in (
        ("crashes", 0, "the self-test failed (status -9)"),
        ("never-ready", 0, "did not start (no camera was found); went back"),
        ("dies", 60, "started, then stopped (the camera stopped); went back"),
    ):
        [outcome] = fleet("push", toy(model).path, "board", "--watch", watch)
        assert said in outcome["detail"]
        assert (outcome["ok"], outcome["running"], outcome["release"]) == (False, True, first.manifest.id)
    assert "no earlier release" in fleet("rollback", "board")[0]["detail"]


def test_after_a_failed_trial_the_first_release_sorts_on_with_the_upgraded_records(
    board, fleet, toy, ripeline, tmp_path
):
    project = Path(__file__).parents[2]
    archive = subprocess.run(
        ["git", "-C", project, "archive", "62c8282", "edge"], capture_output=True, check=False
    )
    if archive.returncode:
        pytest.skip("this is not a clone with the first release in its history")
    subprocess.run(["tar", "-xC", tmp_path], input=archive.stdout, check=True)
    station = shutil.copytree(project / "tests/stored/format-1", tmp_path / "station") / "station.toml"

    def sorting_with(code, behaviour):
        script = (
            f"cd {shlex.quote(str(code))} && {shlex.join([sys.executable, '-c', SORT_SIX, str(station)])}"
        )
        return toy(behaviour, more={"first.sh": f"unset NOTIFY_SOCKET; {script}".encode()})

    old = sorting_with(tmp_path, "works")
    assert fleet("push", old.path, "board")[0]["ok"]
    [outcome] = fleet("push", sorting_with(project, "never-ready").path, "board")
    assert (outcome["ok"], outcome["running"], outcome["release"]) == (False, True, old.manifest.id)
    rows = list(csv.DictReader(ripeline("report", station, "--csv").stdout.splitlines()))
    assert [(row["run"], row["lot"], row["outcome"]) for row in rows[12:]] == [
        (run, "2", "fired") for run in "345" for _ in range(6)
    ]


def test_killed_at_each_step_it_still_boots_a_working_release(board, fleet, first, toy):
    good = toy("works second")
    for step, bundle in (
        (r"open .*/store/\w+.*'w'", good),
        (r"rename .*releases/\w+\.partial", good),
        (r"Popen .*self_test", good),
        (r"rename .*next\.fresh", good),
        (r"Popen .*journalctl", toy("never-ready")),  # with a broken release on trial
        (r"rename .*current\.fresh", good),
    ):
        board.write("cut", step)
        [outcome] = fleet("push", bundle.path, "board")
        assert "connection was lost" in outcome["detail"], step
        assert board.reboot() == first.manifest.id, step
    (board.root / "cut").unlink()
    assert fleet("push", good.path, "board")[0]["release"] == board.running == good.manifest.id


def test_the_board_goes_back_by_itself_when_the_connection_drops(board, sshd, first, toy):
    broken = toy("dies")
    with connect(Host("board"), Ssh(sshd.config)) as link:
        for name in link.ask("offer", manifest=broken.manifest.text, setup=False):
            with pytest.raises(RipelineError, match="arrived damaged"):
                link.ask("take", [bytes(broken.manifest.files[name].size)], name=name)
            link.ask("take", broken.content(name), name=name)
        link.ask("stage")
        with pytest.raises(RipelineError, match="another update"), Updater(board.machine).alone():
            pass
        link.wire.send({"do": "activate", "watch_s": 60})
    home = os.open(board.root / "opt/ripeline", os.O_RDONLY)
    fcntl.flock(home, fcntl.LOCK_EX)  # waits for the agent
    os.close(home)
    assert broken.manifest.id in board.read("run/journal")
    assert board.running == first.manifest.id


def test_changed_polarity_waits_for_the_boot_levels_and_never_goes_back(board, fleet, first, toy):
    [outcome] = fleet("push", toy("works", boot=REWIRED).path, "board")
    assert (
        "boots with gpio=17=op,dh,pu gpio=23=op,dl,pd, and the bundle needs gpio=17=op,dl"
        in outcome["detail"]
    )
    assert not fleet("push", toy("crashes", boot=REWIRED).path, "board", "--setup")[0]["ok"]
    assert "gpio=17=op,dh" in board.read("boot/firmware/config.txt")

    rewired = toy("never-ready", boot=REWIRED)
    [outcome] = fleet("push", rewired.path, "board", "--setup")
    config = board.read("boot/firmware/config.txt")
    assert "[all]\ngpio=17=op,dl" in config
    assert "gpio=17=op,dh" not in config
    assert (outcome["running"], outcome["release"]) == (False, rewired.manifest.id)
    assert "other pins or polarity" in fleet("rollback", "board")[0]["detail"]


def test_one_failing_board_does_not_stop_the_others(board, new_board, ripeline, sshd, toy, tmp_path):
    sshd.add("bare", new_board("bare").root)
    sshd.add("off", board.root, Port=free_port())
    (tmp_path / "none").write_text("")
    sshd.add("new", board.root, UserKnownHostsFile=tmp_path / "none")
    (tmp_path / "other").write_text(f"[127.0.0.1]:{sshd.port} {(sshd.folder / 'user.pub').read_text()}")
    sshd.add("swapped", board.root, UserKnownHostsFile=tmp_path / "other")
    (tmp_path / "list").write_bytes(
        b"\xef\xbb\xbf# the east shed\r\nbare\r\n\r\noff  # spare\r\nboard\r\nboard"
    )

    second = toy("works second")
    words = ["--hosts", tmp_path / "list", "-F", sshd.config, "--watch", 0]
    result = ripeline("push", second.path, "new", "swapped", *words)
    rows = {row.split()[0]: row for row in result.stdout.splitlines()[1:]}
    assert rows["board"].split()[1:5] == ["running", second.manifest.id, second.manifest.model_id, "updated"]
    assert "push with --setup" in rows["bare"]
    assert "Connection refused" in rows["off"]
    assert "host key is not known" in rows["new"]
    assert "host key has changed" in rows["swapped"]
    assert result.stderr.endswith("Error: 4 of 5 failed: new, swapped, bare, off\n")

    result = ripeline("push", second.path, "new", "swapped", "--trust-new", *words[2:])
    assert result.stderr.endswith("Error: 1 of 2 failed: swapped\n")


def test_a_jetson_is_set_up_with_its_sudo_password(new_board, sshd, fleet, first, toy):
    jetson, password = new_board(kind="jetson"), 'it\'s "$HOME" `id` \\n'
    jetson.write("run/sudo-password", password)
    sshd.add("jetson", jetson.root)
    words = [toy(board="jetson", packages=[], boot=REWIRED[:2]).path, "jetson", "--setup"]
    assert "--ask-password" in fleet("push", *words)[0]["detail"]
    assert "refused the password" in fleet("push", *words, "--ask-password", input="wrong\n")[0]["detail"]
    assert fleet("push", *words, "--ask-password", input=f"{password}\n")[0]["running"]
    assert "this is not a Raspberry Pi" in fleet("push", first.path, "jetson")[0]["detail"]


def test_a_full_disk_leaves_the_release_and_the_records(sshd, fleet, first, toy, tmp_path):
    if not sshd.small_disk:
        pytest.skip("only root can mount a small disk")
    # Only its releases and records are on the small disk.
    board = ScratchBoard(tmp_path / "board")
    for folder in ("opt", "var"):
        sshd.from_outside(sshd.small_disk / folder).mkdir()
        (board.root / folder).symlink_to(sshd.small_disk / folder)
    sshd.add("full", board.root)
    disk = sshd.from_outside(sshd.small_disk)
    try:
        assert fleet("push", first.path, "full", "--setup")[0]["ok"]
        make_records(tmp_path / "records", fruit=50)
        shutil.copytree(tmp_path / "records", disk / "var/lib/ripeline/records", dirs_exist_ok=True)
        second = toy("works " + "x" * 100_000)

        with connect(Host("full"), Ssh(sshd.config)) as link:  # it fills up once the upload has been agreed
            [name] = link.ask("offer", manifest=second.manifest.text, setup=False)
            with pytest.raises(OSError, match="No space"):
                (disk / "filler").write_bytes(bytes(64 << 20))
            with pytest.raises(RipelineError, match="its disk is full"):
                link.ask("take", second.content(name), name=name)
        [outcome] = fleet("push", second.path, "full")
        assert "too full: 0 MB free" in outcome["detail"]
        assert (outcome["running"], outcome["release"]) == (True, first.manifest.id)
        assert fleet("pull", "full", "-o", tmp_path / "pulled")[0]["detail"].startswith(
            "50 new fruit and 50 "
        )

        (disk / "filler").unlink()
        assert fleet("push", second.path, "full")[0]["release"] == second.manifest.id
    finally:
        board.power_off()


def test_the_real_runtime_starts_and_a_model_that_fails_its_self_test_does_not(
    new_board, sshd, fleet, station_file, tmp_path
):
    page_only = 'mode = "handheld"\nmodel = "my model\'s $file.onnx"\nrecords = "r"\n[page]\nport = 0\n'
    build_bundle(station_file(text=page_only), BOARDS["pi-bookworm"], tmp_path / "real.tar")
    real, board = Bundle(tmp_path / "real.tar"), new_board()
    station = real.read("station.toml").replace(b'"/var/lib', f'"{board.root}/var/lib'.encode())
    real = rebundle(real, tmp_path / "moved.tar", {"station.toml": station})
    sshd.add("real", board.root)
    [outcome] = fleet("push", real.path, "real", "--setup")
    assert outcome["running"], outcome
    assert (board.records / "records.sqlite").exists()

    model = onnx.load_from_string(real.read("model.onnx"))
    [card] = [entry for entry in model.metadata_props if entry.key == "ripeline"]
    fields = json.loads(card.value)
    fields["seal"]["self_test"]["probabilities"][0] += 0.5
    card.value = json.dumps(fields)
    wrong = rebundle(real, tmp_path / "wrong.tar", {"model.onnx": model.SerializeToString()})
    [outcome] = fleet("push", wrong.path, "real")
    assert "model.onnx: its self-test gives a wrong `probabilities`" in outcome["detail"]
    assert board.running == outcome["release"] == real.manifest.id
