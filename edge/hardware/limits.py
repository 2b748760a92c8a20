"""Limits on a fruit's measures, as gates and lots give them."""

import math
from typing import Annotated

from pydantic import AfterValidator

from edge.errors import suggest
from edge.measures import MEASURES
from edge.settings import Settings


class Bounds(Settings):
    min: float | None = None
    max: float | None = None  # just outside, so that bands can share an edge

    def admits(self, amount: float | None) -> bool:
        least, below = -math.inf if self.min is None else self.min, math.inf if self.max is None else self.max
        return amount is not None and least <= amount < below


def checked(limits: dict[str, Bounds]) -> dict[str, Bounds]:
    """Without any that are empty."""
    for name, bounds in limits.items():
        if name not in MEASURES:
            raise ValueError(f'"{name}" is not a measure; {suggest(name, MEASURES)}')
        if bounds.min is not None and not bounds.admits(bounds.min):
            raise ValueError(f"the least {name} is not below the most, so no fruit would fit; swap them")
        if name.endswith("_percent") and (
            (bounds.min or 0) > 100 or (bounds.max is not None and bounds.max <= 0)
        ):
            raise ValueError(
                f"{name} runs from 0 to 100, and max is just outside, so no fruit would fit; widen it"
            )
    return {name: bounds for name, bounds in limits.items() if bounds != Bounds()}


Limits = Annotated[dict[str, Bounds], AfterValidator(checked)]
