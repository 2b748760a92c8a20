"""The `[belt]` table of a station file."""

from typing import Literal

from pydantic import PositiveFloat

from edge.settings import Settings

Direction = Literal["right", "left", "up", "down"]


class BeltSettings(Settings):
    direction: Direction
    mm_per_px: PositiveFloat
    speed_mm_s: PositiveFloat  # a first guess
    tolerance_mm: PositiveFloat = 10
