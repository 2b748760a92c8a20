"""Where each kind of fruit will end up, and whether the gates can keep pace."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from edge.belt.handover import Sorted
from edge.fruit import BLEMISHED, DOUBTS, class_grade
from edge.hardware.settings import Gate
from edge.measures import SIZES
from edge.station.setup.combinations import combinations
from edge.station.setup.findings import Finding, judge

USUAL_PITCH_MM = 100.0


def destinations(gates: Sequence[Gate], grades: Sequence[str], lanes: int) -> Iterator[Finding]:
    """`grades` are the model's classes, and "blemished" if it finds that."""
    off_the_end, used = [], []
    doubts = set(DOUBTS) - set(grades)  # a gate that names a class takes only that class
    names: dict[str, str | None] = {class_grade(name): name for name in grades}
    names |= {name: name if name in doubts else None for name in DOUBTS}
    for grade, name in names.items():
        takers = [gate for gate in gates if name in gate.takes]
        off_the_end += [] if takers or grade in DOUBTS else [grade]
        for words, gate in combinations(takers, lanes):
            used.append(gate)
            yield judge("routing", f"{', '.join([grade, *words])}: {_name(gate)}")
        if any(name in SIZES for gate in takers for name in gate.all_limits):
            sizeless = [gate for gate in takers if gate.all_limits.keys().isdisjoint(SIZES)]
            for words, gate in combinations(sizeless, lanes):
                used.append(gate)
                yield judge("routing", f"{', '.join([grade, 'partly out of view', *words])}: {_name(gate)}")

    # Gates that throw out the doubtful fruit suggest that the good fruit is meant to ride on.
    packed = [grade for grade in off_the_end if grade != BLEMISHED]
    ejects = any(grade in (*doubts, BLEMISHED) for gate in gates for grade in gate.takes)
    risk = f"packed with {', '.join(packed)} it would go out ungraded, so eject the good fruit instead"
    yield judge(
        "routing",
        "missed, late, and all fruit during a fault: off the end",
        risk if packed and ejects else None,
    )
    if gates and packed and BLEMISHED in off_the_end:
        mixed = f"blemished fruit rides off the end with {', '.join(packed)}"
        yield judge("routing", mixed, "if that is packed, give one or the other a gate")
    for gate in (gate for gate in gates if gate not in used):
        yield judge("routing", f"{_name(gate)} never fires", "gates listed before it take all its fruit")


def pitch_mm(seen: Sequence[Sorted]) -> float | None:
    """How closely fruit follow each other in a lane, leaving out the closest few."""
    by_lane = defaultdict(list)
    for fruit in seen:
        if not fruit.graded.touching:
            by_lane[fruit.graded.lane].append(fruit.middle_mm)
    gaps = [gap for places in by_lane.values() for gap in np.diff(sorted(places))]
    return float(np.quantile(gaps, 0.2)) if len(gaps) >= 3 else None


def pace(gates: Sequence[Gate], speed_mm_s: float, pitch: float) -> Iterator[Finding]:
    gap_ms = 1000 * pitch / speed_mm_s
    for gate in gates:
        travel_ms = gate.servo.travel_ms if gate.servo else 0
        busy_ms = gate.pulse_ms + travel_ms
        warning = None
        if gate.pulse_ms < travel_ms:
            warning = f"its pulse ends before the servo has opened, so set pulse_ms to {travel_ms:g} or more"
        elif busy_ms > gap_ms:
            what = "its pulse and the servo's travel outlast" if gate.servo else "its pulse outlasts"
            warning = f"{what} the gap and would take the next fruit too, so shorten it or space the fruit"
        yield judge(
            "gates", f"pin {gate.pin} is busy {busy_ms:g} ms of the {gap_ms:.0f} between fruit", warning
        )


def encoder(counted_mm_s: float, seen_mm_s: float) -> Finding:
    agree = math.isclose(counted_mm_s, seen_mm_s, rel_tol=0.05, abs_tol=5)
    warning = None if agree else "the picture disagrees, so check its wires, mm_per_pulse and mm_per_px"
    return judge("encoder", f"{counted_mm_s:.0f} mm/s", warning)


def _name(gate: Gate | None) -> str:
    return f"the gate on pin {gate.pin}" if gate else "off the end"
