from edge.hardware.settings import Gate
from edge.station.setup.gate_checks import destinations


def routes(*gates, grades=("ripe", "blemished")):
    usual = {"active": "high", "distance_mm": 300, "pulse_ms": 20}
    return [
        " ".join(map(str, each))
        for each in destinations([Gate(**usual, **each) for each in gates], grades, 1)
    ]


def test_every_combination_of_measures_has_its_line():
    best = {
        "pin": 4,
        "takes": ["ripe"],
        "min_mm": 60,
        "max_mm": 75,
        "limits": {"blemish_percent": {"max": 2}},
    }
    hidden = {
        "pin": 6,
        "takes": ["ripe"],
        "min_mm": 62,
        "max_mm": 70,
        "limits": {"blemish_percent": {"max": 1}},
    }
    said = routes(best, hidden, {"pin": 5, "takes": ["ripe"], "min_mm": 60})
    for index, line in enumerate(
        [
            "ripe, under 60 mm: off the end",
            "ripe, 60 to 75 mm, under 2% blemish: the gate on pin 4",
            "ripe, 60 to 75 mm, from 2% blemish: the gate on pin 5",
            "ripe, from 75 mm: the gate on pin 5",
            "ripe, partly out of view: off the end",
            "blemished: off the end",
        ]
    ):
        assert line in said[index]
    assert "pin 6 never fires" in said[-1]


def test_blemished_fruit_that_rides_on_with_a_class_is_pointed_out():
    said = routes({"pin": 4, "takes": ["unripe"]}, grades=("ripe", "unripe", "blemished"))
    assert "blemished fruit rides off the end with ripe" in said[-1]
