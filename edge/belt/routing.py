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
            if {fruit.label, *fruit.rivals} <= set(gate.takes) and share >= sure_from:
                return gate
    return next((gate for gate in gates if fruit.routed_as in gate.takes), None)


def _fits(fruit: Fruit, gate: Gate) -> bool:
    if any(map(math.isnan, fruit.measures.values())):
        return False
    return all(limit.admits(fruit.measures.get(name)) for name, limit in gate.all_limits.items())
