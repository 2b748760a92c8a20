"""The station file's `[lots]` table: how much of a load to sample, and what to accept."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field, model_validator

from edge.errors import suggest
from edge.hardware.fields import Name
from edge.hardware.limits import Limits
from edge.settings import Settings

Percent = Annotated[float, Field(ge=0, le=100)]


class Sample(Settings):
    fruit: int = Field(ge=1)
    from_t: float = Field(0, ge=0)  # for loads of at least this weight


class Limit(Settings):
    classes: list[Name] = []  # their shares add up. Left out: any fruit.
    limits: Limits = {}  # on the measures of the fruit that count
    at_most_percent: Percent | None = None
    at_least_percent: Percent | None = None
    deduct: float = Field(0, ge=0)  # percent of the price, for each percent of the lot over `free_percent`
    free_percent: Percent = 0

    @model_validator(mode="after")
    def _can_be_met(self) -> "Limit":
        if not self.classes and not self.limits:
            raise ValueError("it does not say which fruit it is about; give classes, or limits on measures")
        if self.at_most_percent is not None and (self.at_least_percent or 0) > self.at_most_percent:
            raise ValueError("at_least_percent is above at_most_percent, so no lot could pass; swap them")
        return self


class LotSettings(Settings):
    samples: list[Sample] = []
    limits: list[Limit] = []

    def misfit(self, classes: Sequence[str]) -> str | None:
        """Why these limits cannot be used with a model of these classes, if they cannot."""
        for name in (name for limit in self.limits for name in limit.classes if name not in classes):
            return f'a lot limit names "{name}", which the model does not know; {suggest(name, classes)}'
        return None
