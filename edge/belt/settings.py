"""The `[belt]` table of a station file."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, model_validator

from edge.settings import Settings

Direction = Literal["right", "left", "up", "down"]


class BeltSettings(Settings):
    direction: Direction
    mm_per_px: NonNegativeFloat  # at the height of a fruit's middle; 0 until it has been measured
    speed_mm_s: PositiveFloat  # a first guess
    tolerance_mm: PositiveFloat = 10
    lanes: int = Field(1, ge=1, le=24)  # of equal width, counted from the picture's top or left
    edges_px: tuple[NonNegativeInt, NonNegativeInt] | None = None  # None: the belt fills the picture
    smallest_mm: PositiveFloat | None = None  # anything smaller is debris; None suits the picture
    views: int = Field(3, ge=1, le=12)  # of each fruit, when there is time

    @model_validator(mode="after")
    def _edges_in_order(self) -> "BeltSettings":
        if self.edges_px and self.edges_px[0] >= self.edges_px[1]:
            raise ValueError("edges_px leaves no belt between them; give the smaller number first")
        return self
