from dataclasses import dataclass

import numpy as np
import pytest

from edge.belt.settings import BeltSettings
from edge.belt.sorter import Sorter
from edge.fruit import DOUBTS
from edge.hardware.clock import SteppedClock
from edge.hardware.settings import Gate
from edge.model.grader import Grader
from edge.simulation.drawing import SKINS


@dataclass
class Run:
    sorted: list
    errors_mm: list  # for each gated fruit, how far the nearest true fruit is from the gate as it opens
    faults: list  # in the order in which they came and went

    @property
    def fruit(self):
        return [each.graded.fruit for each in self.sorted]


@pytest.fixture(scope="session")
def grader(model):
    return Grader(model)


@pytest.fixture
def gate():
    """Makes a gate. As it comes, it takes everything."""
    usual = {"pin": 17, "active": "high", "takes": [*SKINS, *DOUBTS], "distance_mm": 300, "pulse_ms": 20}
    return lambda **changes: Gate(**usual | changes)


@pytest.fixture
def sort(grader, gate):
    """Runs a sorter over a drawn belt. `camera` may change or drop frames, and `encoder` takes the time."""

    def run(belt, gates=None, camera=None, encoder=None, grader=grader, clock=None, **settings):
        usual = {name: getattr(belt, name) for name in ("direction", "mm_per_px", "speed_mm_s", "lanes")}
        clock = clock or SteppedClock()
        sorter = Sorter(grader, BeltSettings(**usual | settings), gates or [gate()], clock)
        done, measured, true, faults = [], [], [], [None]
        for frame in filter(None, map(camera or (lambda frame: frame), belt.frames(clock))):
            measured.append(sorter.measure(frame, encoder and encoder(frame.seconds)).mm)
            true.append(belt.drive.mm_at(frame.seconds))
            done += sorter.sort(frame)
            faults += [sorter.fault] * (sorter.fault != faults[-1])
        done += sorter.finish()

        errors = []
        for each in (each for each in done if each.gate):
            at_mm = each.middle_mm + each.gate.distance_mm
            travel_mm = np.interp(at_mm, measured, true) + max(0, at_mm - measured[-1])
            in_lane = [fruit for fruit in belt.passengers if fruit.lane == each.graded.lane]
            errors.append(min(abs(fruit.travel_at(each.gate.distance_mm) - travel_mm) for fruit in in_lane))
        return Run(done, errors, faults[1:])

    return run
