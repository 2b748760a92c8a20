"""Whether the picture is searched often enough that no fruit can pass between two searches."""

import math
import statistics
from collections import deque
from collections.abc import Sequence

from edge.belt.layout import Layout
from edge.belt.tracker import Sighting
from edge.hardware.messages import Reading

SHOWN_S = 1.0
STRIDES, LONGEST_USUAL_STRIDE = 5, 0.5  # a fruit that is seen only once may be taken for a flicker
LONGEST_FRUIT = 0.4  # of the picture; anything longer is fruit in a train, or no fruit

TOO_FAST = "Fruit may be passing unseen; slow the belt, move the camera back, or use a lighter model"


class Coverage:
    def __init__(self, layout: Layout) -> None:
        self._picture_mm, self._fruit_mm = layout.length_mm, layout.smallest_mm
        self._last: Reading | None = None
        self._strides = deque([0.0] * STRIDES, maxlen=STRIDES)  # as shares of a fruit's way in full view
        self._lapsed_at = -math.inf

    def fault(self, seconds: float) -> str | None:
        return TOO_FAST if seconds - self._lapsed_at < SHOWN_S else None

    def searched(self, reading: Reading, sightings: Sequence[Sighting]) -> None:
        """A fruit is wholly in view for the picture's length, less its own."""
        last, self._last = self._last or reading, reading
        # Travel cannot be measured between pictures that share nothing, so the speed before is asked too.
        moved_mm = max(reading.mm, last.mm_at(reading.seconds)) - last.mm
        self._strides.append(moved_mm / (self._picture_mm - self._fruit_mm))
        if self._strides[-1] > 1 or statistics.median(self._strides) > LONGEST_USUAL_STRIDE:
            self._lapsed_at = reading.seconds
        if sightings:
            self._fruit_mm = min(max(each.length_mm for each in sightings), LONGEST_FRUIT * self._picture_mm)

    def pause(self) -> None:
        """While another fault is telling the operator already."""
        self._last = None
