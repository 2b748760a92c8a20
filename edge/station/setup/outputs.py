"""Working one output by hand, to see that it is wired as the station file says."""

import time

from edge.errors import FileError, RipelineError
from edge.hardware.messages import Heartbeat, Outcome, Pulse, Reading, Status, Switch
from edge.hardware.outputs import ANSWER_S, Outputs
from edge.station.config import Station
from edge.station.setup.hands_on import pins_of
from edge.station.supervisor import STOPPED

SHOW_S = 1.0  # for an output that is not a gate


def try_output(station: Station, pin: int) -> str:
    """A gate gives one pulse, under the same rules as in a run. Anything else is on for a moment."""
    pins = [output.pin for output in station.wiring.outputs]
    if pin not in pins:
        raise FileError(station.file, f"it has no output on pin {pin}; its outputs are on pins {pins}")
    gate = next((gate for gate in station.gates if gate.pin == pin), None)
    length_s = gate.pulse_ms / 1000 if gate else SHOW_S
    with pins_of(station) as outputs:
        if stopped := STOPPED[status_of(outputs).stopped]:
            raise RipelineError(stopped)
        if gate:
            outputs.send(Heartbeat(healthy=True))
            outputs.send(Reading(time.monotonic(), 0, 1))
            outputs.send(Pulse(0, pin, at_mm=0, lead_s=0, length_s=length_s, tolerance_mm=1))
        else:
            outputs.send(
                Switch(pin, next((x.brightness for x in station.lights if x.pin == pin), 1), length_s)
            )
        reports, until = [], time.monotonic() + length_s + 0.3
        while time.monotonic() < until:
            outputs.send(Heartbeat(healthy=True))
            time.sleep(0.1)
            reports += outputs.reports()
    if gate and Outcome(0, "fired") not in reports:
        raise RipelineError(f"pin {pin} was held off; check the stop circuit, and try again")
    return f"Pin {pin} was on for {length_s * 1000:g} ms. If nothing moved or lit, check its wiring."


def status_of(outputs: Outputs) -> Status:
    outputs.send(Heartbeat(healthy=False))
    return next((each for each in outputs.reports(ANSWER_S) if isinstance(each, Status)), Status())
