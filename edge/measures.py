"""The numbers that a fruit can carry beside its class.

An entry here is a field of `grade --json`, a column of the records and of their CSV, and a name that a
gate's `limits` may use. A model gives one by declaring it in its card and having an output of its name.
`SIZES` and `COLOURS` come from the fruit's outline, with any model.
"""

from typing import NamedTuple


class Measure(NamedTuple):
    limit_words: str  # a limit on it, given such as "under 60" or "60 to 75"
    decimals: int | None = None  # in a spreadsheet; None: all of them


RIPENESS, VALUE, BLEMISH, BLEMISH_PERCENT = "ripeness", "value", "blemish", "blemish_percent"
SIZES = DIAMETER, LENGTH, WIDTH = "diameter_mm", "length_mm", "width_mm"
COLOURS = GREEN, YELLOW, PINK, RED, BLUSH = (
    "green_percent",
    "yellow_percent",
    "pink_percent",
    "red_percent",
    "blush_percent",  # pink or red
)

MEASURES = {
    RIPENESS: Measure("ripeness {}", 3),  # ordered classes: 0 at the first, 1 at the last
    VALUE: Measure("values {}"),  # a numeric target, such as oil content
    DIAMETER: Measure("{} mm", 1),  # of a circle with the area of the fruit's outline
    LENGTH: Measure("{} mm long", 1),
    WIDTH: Measure("{} mm wide", 1),
    BLEMISH: Measure("blemish score {}", 2),  # past 1, the fruit is blemished
    BLEMISH_PERCENT: Measure("{}% blemish", 1),  # of the skin in view
    **{name: Measure("{}% " + name.removesuffix("_percent"), 1) for name in COLOURS},
}


def limit_in_words(name: str, least: float | None, below: float | None) -> str:
    """Such as "60 to 75 mm". It is empty if there is no limit."""
    if least is None:
        return "" if below is None else MEASURES[name].limit_words.format(f"under {below:g}")
    return MEASURES[name].limit_words.format(
        f"from {least:g}" if below is None else f"{least:g} to {below:g}"
    )
