"""Which gate a fruit goes to."""

import math
from collections.abc import Sequence

from edge.fruit import Fruit
from edge.hardware.settings import Gate


def choose_gate(fruit: Fruit, lane: int | None, gates: Sequence[Gate], sure_from: float) -> Gate | None:
    """A fruit that is torn between classes is still sure of a gate that takes them all."""
    gates = [gate for gate in gates if gate.lane in (None, lane) and _fits(fruit, gate)]
    if fruit.status == "unsure" and fruit.advice is None:
        for gate in gates:
            share = sum(fruit.probabilities.get(name, 0.0) for name in set(gate.takes))
            if fruit.label in gate.takes and share >= sure_from:
                return gate
    return next((gate for gate in gates if grade_of(fruit) in gate.takes), None)


def grade_of(fruit: Fruit) -> str:
    return fruit.label if fruit.status == "ok" else fruit.status


def _fits(fruit: Fruit, gate: Gate) -> bool:
    return _within(fruit.diameter_mm, gate.min_mm or None, gate.max_mm) and _within(
        fruit.value, gate.min_value, gate.max_value
    )


def _within(measure: float | None, least: float | None, below: float | None) -> bool:
    if measure is None:
        return least is None and below is None
    return (-math.inf if least is None else least) <= measure < (math.inf if below is None else below)
