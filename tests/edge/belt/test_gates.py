from dataclasses import replace

import pytest

from edge.belt.handover import TOUCHING
from edge.belt.routing import choose_gate
from edge.fruit import Box, Fruit
from edge.simulation.belt import DrawnBelt
from edge.simulation.drawing import SKINS

RIPE = Fruit("ripe", 0.9, "ok", Box(0, 0, 1, 1), {"ripe": 0.9, "turning": 0.1}, measures={"diameter_mm": 60})
TORN = replace(RIPE, status="unsure", probabilities={"ripe": 0.5, "turning": 0.45, "unripe": 0.05})
OIL = replace(RIPE, label="oil", probabilities={}, measures={"value": -0.5})


@pytest.mark.parametrize(
    ("fruit", "gates", "chosen"),
    [
        (RIPE, [{"takes": ["turning"]}, {"takes": ["ripe"]}], 1),
        (RIPE, [{"lane": 1}, {"lane": 2}], 1),
        (RIPE, [{"max_mm": 60}, {"min_mm": 60, "max_mm": 70}, {}], 1),
        (RIPE, [{"min_mm": 61}], None),
        (
            RIPE.measured({"ripeness": 0.7}),
            [{"limits": {"ripeness": {"max": 0.7}}}, {"limits": {"ripeness": {"min": 0.7}}}],
            1,
        ),
        (RIPE, [{"limits": {"ripeness": {"min": 0}}}], None),
        (replace(RIPE, status="unknown"), [{"takes": ["ripe"]}, {"takes": ["unknown"]}], 1),
        (TORN, [{"takes": ["ripe"]}, {"takes": ["unsure"]}], 1),
        (TORN, [{"takes": ["unsure"]}, {"takes": ["ripe", "turning"]}], 1),
        (replace(TORN, advice="too dark"), [{"takes": ["ripe", "turning"]}], None),
        (replace(TORN, rivals=["unripe"]), [{"takes": ["ripe", "turning"]}, {"takes": list(SKINS)}], 1),
        (replace(RIPE, status="blemished"), [{"takes": ["ripe"]}, {"takes": ["blemished"]}], 1),
        (OIL, [{"takes": ["oil"], "min_value": 0}, {"takes": ["oil"], "max_value": 0}], 1),
        (replace(OIL, measures={"value": float("nan")}), [{"takes": ["oil"]}], None),
    ],
)
def test_a_fruit_takes_the_first_gate_that_fits(gate, fruit, gates, chosen):
    gates = [gate(pin=4 + index, **changes) for index, changes in enumerate(gates)]
    assert choose_gate(fruit, 2, gates, sure_from=0.8) == (None if chosen is None else gates[chosen])


def test_fruit_that_one_pulse_would_take_together_are_unsure_unless_they_agree(sort, gate):
    belt = DrawnBelt(12, lanes=2, pitch_mm=150, size_px=(320, 100), mm_per_px=1, diameters_mm=(44, 46))
    pairs = list(zip(belt.passengers[::2], belt.passengers[1::2], strict=True))
    belt.passengers[:] = [
        replace(fruit, middle_mm=first.middle_mm + 3 * side, across_mm=26 + 46 * side, lane=1)
        for first, second in pairs
        for side, fruit in enumerate((first, second))
    ]
    gates = [gate(pin=4 + index, takes=[grade]) for index, grade in enumerate([*SKINS, "unsure"])]
    run = sort(belt, gates, lanes=1)

    wanted = [a.label if a.label == b.label else "unsure" for a, b in pairs for _ in range(2)]
    assert {"unsure"} < set(wanted)
    assert [each.gate.takes[0] for each in run.sorted] == wanted
    assert [fruit.advice == TOUCHING for fruit in run.fruit] == [grade == "unsure" for grade in wanted]
    assert all(each.graded.touching for each in run.sorted)
