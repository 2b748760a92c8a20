"""Which gate a fruit goes to."""

import math
from collections.abc import Sequence

from edge.fruit import Fruit
from edge.hardware.settings import Gate


def choose_gate(fruit: Fruit, lane: int | None, gates: Sequence[Gate], sure_from: float) -> Gate | None:
    """A fruit that is torn between classes is still sure of a gate that takes them all."""
    size = fruit.diameter_mm or 0.0
    gates = [g for g in gates if g.lane in (None, lane) and g.min_mm <= size < (g.max_mm or math.inf)]
    if fruit.status == "unsure" and fruit.advice is None:
        for gate in gates:
            share = sum(fruit.probabilities.get(name, 0.0) for name in set(gate.takes))
            if fruit.label in gate.takes and share >= sure_from:
                return gate
    grade = fruit.label if fruit.status == "ok" else fruit.status
    return next((gate for gate in gates if grade in gate.takes), None)
