"""Comparing a pin log with where each fruit really was."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from edge.hardware.settings import Gate
from edge.simulation.belt import DrawnBelt


class Due(NamedTuple):
    """When a gate should open for one fruit."""

    pin: int
    earliest_s: float
    latest_s: float


class Score(NamedTuple):
    on_time: int  # at the right gate
    fruit: int
    stray_pulses: int
    pins_left_on: int


def pulses_due(belt: DrawnBelt, gates: Sequence[Gate], tolerance_mm: float = 10) -> list[Due]:
    dues = []
    for fruit in belt.passengers:
        for gate in (g for g in gates if fruit.label in g.takes and g.lane in (None, fruit.lane)):
            edges = (fruit.travel_at(gate.distance_mm + mm) for mm in (-tolerance_mm, tolerance_mm))
            dues.append(Due(gate.pin, *(belt.drive.seconds_at(mm) - gate.lead_ms / 1000 for mm in edges)))
    return dues


def score(dues: Sequence[Due], pin_log: Path, gate_pins: Iterable[int]) -> Score:
    with pin_log.open(newline="") as file:
        changes = [
            (int(row["pin"]), float(row["seconds"]), float(row["level"])) for row in csv.DictReader(file)
        ]
    unclaimed: dict[int, list[float]] = {pin: [] for pin in gate_pins}
    for pin, seconds, level in changes:
        if level and pin in unclaimed:
            unclaimed[pin].append(seconds)

    on_time = 0
    for pin, earliest, latest in sorted(dues):
        if fitting := [seconds for seconds in unclaimed[pin] if earliest <= seconds <= latest]:
            unclaimed[pin].remove(fitting[0])
            on_time += 1
    left_on = sum(map(bool, {pin: level for pin, _, level in changes}.values()))
    return Score(on_time, len(dues), sum(map(len, unclaimed.values())), left_on)
