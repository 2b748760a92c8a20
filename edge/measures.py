"""The numbers that a fruit can carry beside its class.

An entry here is a field of `grade --json`, a column of the records and of their CSV, and a name that a
gate's `limits` may use. A model gives one by declaring it in its card and having an output of its name.
`SIZES` and `COLOURS` come from the fruit's outline, with any model.
"""

from typing import NamedTuple


class Measure(NamedTuple):
    limit_words: str  # a limit on it, given "from" or "under" and the number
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
    RIPENESS: Measure("ripeness {} {:g}", 3),  # ordered classes: 0 at the first, 1 at the last
    VALUE: Measure("values {} {:g}"),  # a numeric target, such as oil content
    DIAMETER: Measure("{} {:g} mm", 1),  # of a circle with the area of the fruit's outline
    LENGTH: Measure("{} {:g} mm long", 1),
    WIDTH: Measure("{} {:g} mm wide", 1),
    BLEMISH: Measure("blemish score {} {:g}", 2),  # past 1, the fruit is blemished
    BLEMISH_PERCENT: Measure("{} {:g}% blemish", 1),  # of the skin in view
    **{name: Measure("{} {:g}% " + name.removesuffix("_percent"), 1) for name in COLOURS},
}
