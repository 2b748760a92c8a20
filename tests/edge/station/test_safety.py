import os
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import pytest

from edge.errors import RipelineError
from edge.hardware import outputs as outputs_module
from edge.hardware.boards.simulated import wires
from edge.hardware.inputs import BeltEncoder
from edge.hardware.messages import Heartbeat, Switch
from edge.hardware.outputs import OutputProcess
from edge.hardware.pins import Pins
from edge.hardware.wiring import Output, PinPlan, Wiring
from edge.records.recorder import Recorder
from edge.simulation.belt import DrawnBelt
from edge.simulation.station import run_stepped
from edge.station.config import read_station
from tests.fakes.boards import Shaft
from tests.fakes.cameras import Scene, plug_in_picamera
from tests.fakes.stations import changes, gate, pin_log, rows, running, until, write_station

GATE, LIGHT, RUNNING, STOP, RESET = 17, 18, 26, 5, 6
ANY = '"ripe", "turning", "unripe", "unsure", "unknown"'
BEACON = f'[running]\npin = {RUNNING}\nactive = "high"\n'
BELT = DrawnBelt(8)


@pytest.fixture
def station(tmp_path, model):
    tables = f"{gate(GATE, ANY)}{BEACON}[stop]\npin = {STOP}\nreset_pin = {RESET}\n"
    return write_station(tmp_path, model, "belt", "belt.mp4", tables)


def outcomes(station):
    return [row["outcome"] for row in rows(station)]


def pulses(station):
    return [seconds for seconds, level in changes(station, GATE) if level]


def test_a_fruit_is_on_disk_before_its_gate_fires(station, monkeypatch):
    on_disk, set_pin = [], Pins.set

    def spy(pins, pin, level, now):
        if pin == GATE and level:
            on_disk.append(len(rows(station)))
        set_pin(pins, pin, level, now)

    monkeypatch.setattr(Pins, "set", spy)
    run_stepped(station, BELT.frames)
    assert len(on_disk) == BELT.count
    assert all(count > index for index, count in enumerate(on_disk))


def test_when_a_row_cannot_be_written_the_station_stops_safely_and_says_so(station, monkeypatch):
    commit = Recorder._commit

    def filling(recorder, batch):
        if any(change.row["id"] > 5 for change in batch):
            raise sqlite3.OperationalError("database or disk is full")
        commit(recorder, batch)

    monkeypatch.setattr(Recorder, "_commit", filling)
    with pytest.raises(RipelineError, match=r"disk is full.*the station has stopped"):
        run_stepped(station, BELT.frames, pin_log(station))
    assert 0 < len(pulses(station)) <= len(rows(station)) == 5
    assert [wires(station.records)[pin] for pin in (GATE, LIGHT, RUNNING)] == [0, 0, 0]


@pytest.mark.parametrize("reported", [True, False])
def test_a_gap_in_the_frames_misses_the_fruit_that_was_on_its_way(station, reported):
    def stalling(clock):
        for frame in BELT.frames(clock):
            if not 1.3 < frame.seconds < 1.85:
                yield frame
            elif reported and frame.seconds > 1.6:
                yield None

    run_stepped(station, stalling, pin_log(station))
    assert outcomes(station)[:2] == ["missed", "missed"]
    assert outcomes(station)[-1] == "fired"
    assert [level for _, level in changes(station, RUNNING)] == [1, 0, 1, 0]
    assert len(pulses(station)) == outcomes(station).count("fired")


def test_while_stopped_fruit_is_recorded_as_missed(station, capsys):
    levels = wires(station.records)

    def stopping(clock):
        for frame in BELT.frames(clock):
            levels[STOP], levels[RESET] = 1 < frame.seconds < 1.2, not 1.7 < frame.seconds < 1.8
            yield frame

    run_stepped(station, stopping, pin_log(station))
    (dropped, _), (restored, _) = changes(station, RUNNING)[1:3]
    assert (dropped, restored) == pytest.approx((1, 1.8), abs=0.05)
    assert len(rows(station)) == BELT.count
    assert {"fired", "missed"} == set(outcomes(station))
    assert min(pulses(station)) > restored
    assert "press reset" in capsys.readouterr().err


def test_the_operator_is_told_when_picture_after_picture_is_spoilt(station, monkeypatch, capsys):
    monkeypatch.setattr("edge.model.grader.advice", lambda *_: "blurred: focus the camera")
    run_stepped(station, BELT.frames)
    assert capsys.readouterr().err.count("blurred: focus the camera") == 1
    assert {(row["status"], row["outcome"]) for row in rows(station)} == {("unsure", "fired")}


def test_a_date_that_jumps_moves_no_pulse(station, monkeypatch):
    run_stepped(station, BELT.frames, pin_log(station))
    steady, dates = pulses(station), iter(range(10**6))
    monkeypatch.setattr(time, "time", lambda: 1e9 + next(dates) % 3 * 1e8)
    run_stepped(station, BELT.frames, pin_log(station))
    assert pulses(station) == steady


def test_an_encoder_times_the_gates_whatever_the_first_guess_of_the_speed(station, monkeypatch):
    station.file.write_text(f"{station.file.read_text()}[encoder]\npin = 20\npin_b = 21\nmm_per_pulse = 8")
    station.file.write_text(station.file.read_text().replace("speed_mm_s = 400", "speed_mm_s = 90"))
    station, shaft = read_station(station.file), Shaft()
    encoder = BeltEncoder(shaft, (0, 1), station.encoder.mm_per_pulse, now=lambda: shaft.now)
    monkeypatch.setattr("edge.hardware.controller.BeltEncoder", lambda *_: encoder)

    def turning(clock):
        shaft.now = clock.now()  # or it would make up for the station's start in one frame
        for frame in replace(BELT, run_on_mm=100).frames(clock):
            shaft.turn(int((frame.seconds - shaft.now) / 0.005))  # 2 mm a step, at 400 mm/s
            yield frame

    run_stepped(station, turning, pin_log(station))
    due_mm = [fruit.middle_mm + 400 for fruit in BELT.passengers]
    assert [seconds * 400 for seconds in pulses(station)] == pytest.approx(due_mm, abs=5)


def test_an_unplugged_camera_drops_running_and_comes_back_as_it_was_locked(tmp_path, model, monkeypatch):
    station = write_station(tmp_path, model, "belt", "picamera", BEACON)
    levels, scene = wires(station.records), Scene(cache(lambda: BELT.picture(0)))
    plug_in_picamera(monkeypatch, scene)
    with running(station):
        until(lambda: levels[RUNNING])
        locked, openings, scene.plugged_in = scene.opened[-1], len(scene.opened), False
        until(lambda: not levels[RUNNING] and not scene.open_now)
        scene.plugged_in = True
        until(lambda: levels[RUNNING])
    assert scene.opened[openings:] == [locked]
    assert locked["ExposureTime"] <= 5000


def test_a_camera_that_is_missing_at_the_start_ends_the_run(tmp_path, model, monkeypatch, refusal):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    assert "picamera2 is missing" in refusal("run", write_station(tmp_path, model, "belt", "picamera").file)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_if_the_process_that_owns_the_pins_dies_or_hangs_the_station_makes_them_safe(
    tmp_path, monkeypatch, number
):
    monkeypatch.setattr(outputs_module, "ANSWER_S", 0.1)
    levels = wires(tmp_path)
    with closing(OutputProcess(PinPlan(Wiring((Output(GATE),)), True, tmp_path))) as outputs:
        outputs.send(Switch(GATE, 1))
        until(lambda: levels[GATE])
        os.kill(outputs._process.pid, number)
        with pytest.raises(RipelineError, match="stopped or hung"):
            until(lambda: outputs.send(Heartbeat(True)) or (outputs.reports() and False))
    assert levels[GATE] == 0


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 0), (signal.SIGKILL, -signal.SIGKILL)])
def test_under_systemd_it_reports_in_and_a_signal_leaves_all_off(tmp_path, model, photos, number, status):
    station = write_station(tmp_path, model, "handheld", photos / "ripe", f"{BEACON}[button]\npin = 5")
    levels = wires(station.records)
    with tempfile.TemporaryDirectory() as short, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(address := str(Path(short, "notify")))
        systemd.settimeout(120)
        command = [sys.executable, "-m", "edge", "run", station.file]
        with subprocess.Popen(command, env=os.environ | {"NOTIFY_SOCKET": address}) as process:
            try:
                assert [systemd.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
                until(lambda: levels[RUNNING])
            finally:
                process.send_signal(number)
    assert process.returncode == status
    until(lambda: not levels[RUNNING])


@pytest.mark.parametrize("number", [signal.SIGTSTP, signal.SIGQUIT, signal.SIGINT, signal.SIGHUP])
def test_the_signals_of_a_terminal_end_the_station_with_all_off(tmp_path, model, photos, number):
    station = write_station(tmp_path, model, "handheld", photos / "ripe", f"{BEACON}[button]\npin = 5")
    levels = wires(station.records)
    command = [sys.executable, "-m", "edge", "run", station.file]
    as_in_a_terminal = partial(signal.signal, number, signal.SIG_DFL)  # a background job ignores them
    with subprocess.Popen(command, start_new_session=True, preexec_fn=as_in_a_terminal) as process:
        try:
            until(lambda: levels[RUNNING])
            os.killpg(process.pid, number)  # as a terminal does
            assert process.wait(60) == 0
        finally:
            process.kill()
    assert not levels[RUNNING]
