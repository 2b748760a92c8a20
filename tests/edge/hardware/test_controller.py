import pytest

from edge.hardware.boards.simulated import wires
from edge.hardware.clock import SteppedClock
from edge.hardware.controller import HUNG_S
from edge.hardware.inputs import BeltEncoder
from edge.hardware.messages import Heartbeat, Outcome, Press, Pulse, Reading, Status, Switch
from edge.hardware.wiring import Output, PinPlan, Wiring
from edge.simulation.stepped import SteppedOutputs
from tests.fakes.boards import Shaft

GATE, RUNNING, BUZZER, BUTTON, STOP, RESET = 17, 26, 16, 4, 5, 6
WIRING = Wiring(
    (Output(GATE), Output(RUNNING), Output(BUZZER)), running=RUNNING, button=BUTTON, stop=STOP, reset=RESET
)


class Machine:
    def __init__(self, records):
        self.clock, self.wires = SteppedClock(), wires(records)
        self.outputs = SteppedOutputs(self.clock, PinPlan(WIRING, True, records))
        self.reports = []

    def run(self, seconds, healthy=True):
        """The belt moves at 1000 mm/s. With `healthy=None` the station has hung."""
        for _ in range(round(seconds * 100)):
            if healthy is not None:
                self.outputs.send(Heartbeat(healthy))
                self.outputs.send(Reading(self.clock.now(), 1000 * self.clock.now(), 1000))
            self.reports += self.outputs.reports(0.01)

    def gate_in(self, seconds, fruit_id=1, length_s=0.5):
        self.outputs.send(Pulse(fruit_id, GATE, 1000 * (self.clock.now() + seconds), 0, length_s, 10))

    def push(self, pin, seconds=0.1):
        self.wires[pin] = 0
        self.run(seconds)
        self.wires[pin] = 1
        self.run(0.05)

    def said(self, kind):
        return [report for report in self.reports if isinstance(report, kind)]


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path)
    machine.run(0.1)
    return machine


def test_nothing_runs_before_the_station_says_that_it_is_well(tmp_path):
    machine = Machine(tmp_path)
    machine.outputs.send(Reading(0, 0, 1000))
    machine.gate_in(0.05)
    machine.run(0.1, healthy=None)
    assert not machine.wires[RUNNING]
    assert machine.said(Outcome) == [Outcome(1, "held")]


@pytest.mark.parametrize("fault", ["stop", "camera"])
def test_a_fault_shuts_an_open_gate_drops_running_and_holds_the_fruit_on_its_way(machine, fault):
    machine.gate_in(0.05)
    machine.gate_in(0.9, fruit_id=2)
    machine.run(0.1)
    assert machine.wires[GATE] == machine.wires[RUNNING] == 1

    machine.wires[STOP] = fault == "stop"
    machine.run(0.01, healthy=fault != "camera")
    assert machine.wires[GATE] == machine.wires[RUNNING] == 0
    assert machine.said(Outcome) == [Outcome(1, "fired"), Outcome(2, "held")]


def test_a_hung_station_leaves_no_gate_open_and_drops_running(machine):
    machine.gate_in(0.05)
    machine.gate_in(1, fruit_id=2)
    machine.run(0.6, healthy=None)
    assert machine.wires[GATE] == 0
    machine.run(HUNG_S, healthy=None)
    assert machine.wires[RUNNING] == 0
    assert machine.said(Outcome) == [Outcome(1, "fired"), Outcome(2, "held")]


def test_a_stop_holds_across_a_restart_until_reset(machine, tmp_path):
    machine.wires[STOP] = 1  # pressed, or its wire has broken
    machine.push(RESET)
    assert machine.said(Status)[-1].stopped == "open"

    machine = Machine(tmp_path)  # killed, and started with the circuit closed
    machine.run(1)
    assert (machine.said(Status)[-1].stopped, machine.wires[RUNNING]) == ("latched", 0)
    machine.push(RESET)
    assert machine.wires[RUNNING] == 1

    machine = Machine(tmp_path)
    machine.run(0.1)
    assert machine.wires[RUNNING] == 1


def test_a_reset_button_that_was_tied_down_resets_nothing(machine):
    machine.wires[RESET], machine.wires[STOP] = 0, 1
    machine.run(0.1)
    machine.wires[STOP] = 0
    machine.push(RESET, 1)
    assert machine.wires[RUNNING] == 0


def test_presses_are_short_or_long_and_bounces_are_neither(machine):
    machine.push(BUTTON, 0.01)
    machine.push(BUTTON, 0.2)
    machine.push(BUTTON, WIRING.shutdown_s + 1)
    assert machine.said(Press) == [Press(long=False), Press(long=True)]


def test_a_buzzer_beeps_as_often_as_asked(machine):
    machine.outputs.send(Switch(BUZZER, 1, for_s=0.1, times=2))
    heard = []
    for _ in range(6):
        machine.run(0.05)
        heard.append(machine.wires[BUZZER])
        machine.run(0.05)
    assert heard == [1, 0, 1, 0, 0, 0]


@pytest.mark.parametrize("pins", [(0,), (0, 1), (1, 0)])
def test_an_encoder_gives_distance_and_speed(pins):
    shaft = Shaft()
    encoder = BeltEncoder(shaft, pins, mm_per_pulse=10, now=lambda: shaft.now)
    shaft.turn(400)
    reading = encoder.reading(shaft.now)
    assert (reading.mm, reading.mm_s) == pytest.approx((1000, 500))
    assert encoder.reading(shaft.now + 0.2) == Reading(shaft.now + 0.2, 1000, 0)


def test_with_two_channels_a_belt_that_rocks_goes_nowhere():
    shaft = Shaft()
    encoder = BeltEncoder(shaft, (0, 1), mm_per_pulse=10, now=lambda: shaft.now)
    for steps in [40, *[-3, 3] * 50]:
        shaft.turn(steps)
    assert encoder.reading(shaft.now).mm == 100
