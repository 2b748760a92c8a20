import subprocess

import pytest

from edge.errors import RipelineError
from edge.hardware.boards import open_board
from edge.hardware.boards.simulated import wires
from edge.hardware.pins import Pins
from edge.hardware.safe import make_safe
from edge.hardware.settings import Gate, Light
from edge.hardware.wiring import Output, PinPlan, Wiring
from edge.station.service import power_off
from tests.fakes.boards import add_pwm_chip, become, become_a_jetson, become_a_pi
from tests.fakes.stations import write_station

SOLENOID, RELAY = Output(17), Output(27, active_high=False)
SERVO = Gate(
    pin=12, servo={"rest_us": 1000, "open_us": 1650, "travel_ms": 1}, takes=["a"], distance_mm=1, pulse_ms=99
).output


@pytest.fixture(autouse=True)
def commands(monkeypatch):
    """No test here may run a real one."""
    given = []
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr(
        subprocess,
        "run",
        lambda words, **_: given.append(" ".join(words)) or subprocess.CompletedProcess(words, 0),
    )
    return given


@pytest.mark.parametrize("model", [4, 5])
def test_on_a_pi_no_output_twitches_at_the_start_or_floats_at_the_end(monkeypatch, tmp_path, model):
    lgpio = become_a_pi(monkeypatch, tmp_path, model)
    board = open_board(False, tmp_path)
    pins = Pins(board, [SOLENOID, RELAY])
    pins.set(17, 1, 0)
    pins.set(27, 1, 0)
    pins.close(0)
    board.close()
    assert lgpio.history == {17: ["floating", 0, 1, 0], 27: ["floating", 1, 0, 1]}


def test_a_pis_inputs_are_pulled_up_and_watched(monkeypatch, tmp_path):
    lgpio, edges = become_a_pi(monkeypatch, tmp_path), []
    board = open_board(False, tmp_path)
    assert board.input(5)()
    board.watch(5, edges.append)
    lgpio.callbacks[5](0, 5, 0, 123_000)
    assert (lgpio.modes[5], edges) == (lgpio.SET_PULL_UP, [False])


def test_a_servo_on_a_pi_gets_exact_pulses_and_ends_at_rest(monkeypatch, tmp_path):
    become_a_pi(monkeypatch, tmp_path)
    channel = add_pwm_chip(tmp_path, 0, "fe20c000.pwm", channel=0)
    pins = Pins(open_board(False, tmp_path), [SERVO])
    state = [(channel / name).read_text() for name in ("period", "duty_cycle", "enable")]
    assert state == ["20000000", "1000000", "1"]
    pins.set(12, 1, 0)
    assert (channel / "duty_cycle").read_text() == "1650000"
    pins.close(0)
    assert (channel / "duty_cycle").read_text() == "1000000"


def test_a_pi_5_dims_a_light_on_its_headers_pwm_and_not_its_fans(monkeypatch, tmp_path):
    become_a_pi(monkeypatch, tmp_path, model=5)
    add_pwm_chip(tmp_path, 0, "1f0009c000.pwm", channel=2)
    channel = add_pwm_chip(tmp_path, 1, "1f00098000.pwm", channel=2)
    Pins(open_board(False, tmp_path), [Light(pin=18, brightness=0.3).output]).set(18, 0.3, 0)
    assert [(channel / name).read_text() for name in ("period", "duty_cycle")] == ["50000", "15000"]


def test_pwm_that_is_not_switched_on_is_named(monkeypatch, tmp_path):
    become_a_pi(monkeypatch, tmp_path)
    with pytest.raises(RipelineError, match="hardware PWM is off"):
        Pins(open_board(False, tmp_path), [SERVO])


def test_a_jetsons_outputs_start_and_end_off(monkeypatch, tmp_path):
    gpio = become_a_jetson(monkeypatch, tmp_path)
    pins = Pins(open_board(False, tmp_path), [SOLENOID, RELAY, SERVO])
    for pin in 17, 27, 12:
        pins.set(pin, 1, 0)
    pins.close(0)
    assert gpio.history == {17: [0, 1, 0], 27: [1, 0, 1], 12: pytest.approx([5, 8.25, 5])}


def test_a_workstation_never_falls_back_to_simulated_pins(monkeypatch, tmp_path):
    become(monkeypatch, tmp_path, "")
    with pytest.raises(RipelineError, match='board = "simulated"'):
        open_board(False, tmp_path)


def test_safe_reaches_every_pin_of_a_pi_even_one_that_is_held(monkeypatch, tmp_path, commands):
    lgpio = become_a_pi(monkeypatch, tmp_path)
    lgpio.busy.add(17)
    make_safe(PinPlan(Wiring((SOLENOID, RELAY)), False, tmp_path))
    assert lgpio.history[27][-1] == 1
    assert commands == ["pinctrl set 17 op dl", "pinctrl set 27 op dh"]


def test_safe_says_so_when_it_cannot(monkeypatch, tmp_path):
    lgpio = become_a_pi(monkeypatch, tmp_path)
    lgpio.busy.add(17)
    monkeypatch.setattr("shutil.which", lambda name: None)
    with pytest.raises(RipelineError, match=r"pin 17 \(GPIO busy\)"):
        make_safe(PinPlan(Wiring((SOLENOID, RELAY)), False, tmp_path))
    assert lgpio.history[27][-1] == 1


def test_the_safe_command_needs_no_model_or_camera(tmp_path, ripeline):
    relay = '[[gates]]\npin = 27\nactive = "low"\ntakes = ["a"]\ndistance_mm = 1\npulse_ms = 1'
    station = write_station(tmp_path, "absent.onnx", "belt", "absent.mp4", relay)
    levels = wires(station.records)
    levels[18], levels[27] = 1, 0
    assert ripeline("safe", station.file).exit_code == 0
    assert (levels[18], levels[27]) == (0, 1)


def test_only_a_real_board_is_shut_down(monkeypatch, tmp_path, commands):
    become(monkeypatch, tmp_path, "")
    power_off(simulated=False)
    become_a_pi(monkeypatch, tmp_path)
    power_off(simulated=True)
    assert commands == []
    power_off(simulated=False)
    assert commands == ["systemctl poweroff"]
