"""A station for a simulated belt, and running one faster than real time."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import product
from pathlib import Path

from edge.fruit import Frame
from edge.hardware.clock import Clock, SteppedClock
from edge.simulation.belt import DrawnBelt
from edge.simulation.stepped import SteppedOutputs
from edge.station.config import Station
from edge.station.run import run_station

LIGHT_PIN = 18
GATE_PINS = (17, 27, 22, 23, 24, 25, 5, 6, 16, 20, 21, 26)


def station_text(
    belt: DrawnBelt, distances_mm: Sequence[float] = (300, 400, 500, 600), pulse_ms: float = 40
) -> str:
    """With a gate in each lane for each kind of fruit. It expects model.onnx and belt.mp4 beside it."""
    gates = product(range(1, belt.lanes + 1), zip(belt.kinds, distances_mm, strict=False))
    return (
        'mode = "belt"\nboard = "simulated"\nmodel = "model.onnx"\nrecords = "records"\n\n'
        '[camera]\nsource = "belt.mp4"\n\n'
        f'[belt]\ndirection = "{belt.direction}"\nmm_per_px = {belt.mm_per_px}\n'
        f"speed_mm_s = {belt.speed_mm_s}\nlanes = {belt.lanes}\n\n"
        f"[[lights]]\npin = {LIGHT_PIN}\n"
    ) + "".join(
        f'\n[[gates]]\npin = {GATE_PINS[index]}\nactive = "high"\ntakes = ["{name}"]\nlane = {lane}\n'
        f"distance_mm = {distance_mm}\npulse_ms = {pulse_ms}\n"
        for index, (lane, (name, distance_mm)) in enumerate(gates)
    )


def run_stepped(
    station: Station,
    frames: Callable[[Clock], Iterable[Frame]],
    pin_log: Path | None = None,
    clock: Clock | None = None,
) -> None:
    clock = clock or SteppedClock()
    run_station(
        station, pin_log, frames=frames(clock), clock=clock, start_outputs=partial(SteppedOutputs, clock)
    )
