"""Grading the rows of a table, and giving photos their readings from one."""

import math
from collections.abc import Sequence
from pathlib import Path

from edge.errors import FileError
from edge.fruit import Box, Fruit
from edge.model.decision import View
from edge.model.grader import Grader, Sensors
from edge.tables.table import read_table


class Readings:
    """The columns that a model takes, matched by name."""

    def __init__(self, path: Path, names: Sequence[str]) -> None:
        self.table = read_table(path)
        self._columns = {name: self.table.numbers(name) for name in names}

    def of_row(self, row: int) -> Sensors:
        readings = {name: float(column[row]) for name, column in self._columns.items()}
        if empty := [name for name, reading in readings.items() if math.isnan(reading)]:
            place = f"row {self.table.lines[row]} of {self.table.path.name}"
            raise FileError(self.table.path, f"{place} has no {', '.join(empty)}; fill it in")
        return readings


def grade_readings(grader: Grader, readings: Sensors) -> Fruit:
    """For a model that takes no picture."""
    return grader.decide([View(grader.runtime.run(sensors=grader.readings(readings)))], Box(0, 0, 0, 0))
