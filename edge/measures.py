"""The numbers that a fruit can carry beside its class.

An entry here is a field of `grade --json`, a column of the records and of their CSV, and a name that a
gate's `limits` may use. A model gives one by declaring it in its card and having an output of its name.
"""

from typing import NamedTuple


class Measure(NamedTuple):
    limit_words: str  # a limit on it, given "from" or "under" and the number
    decimals: int | None = None  # in a spreadsheet; None: all of them


RIPENESS, VALUE, DIAMETER = "ripeness", "value", "diameter_mm"

MEASURES = {
    RIPENESS: Measure("ripeness {} {:g}", 3),  # ordered classes: 0 at the first, 1 at the last
    VALUE: Measure("values {} {:g}"),  # a numeric target, such as oil content
    DIAMETER: Measure("{} {:g} mm", 1),  # of a circle with the area of the fruit's outline
}
