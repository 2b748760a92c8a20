"""Whether to accept a lot, and what to take off its price."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from math import sqrt
from statistics import NormalDist
from typing import Any, Literal

from edge.lots.rules import MeasureLimits

CONFIDENCE = 0.95
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)

Result = Literal["accept", "reject", "check by hand"]


@dataclass(frozen=True)
class Share:
    """A count as a percentage of the sample, and the range in which the whole load's share lies."""

    count: int
    percent: float
    low: float
    high: float

    @classmethod
    def of(cls, count: int, fruit: int, doubtful: int = 0) -> "Share":
        """Any of the `doubtful` fruit might belong to the count too."""
        percent = 100 * count / fruit if fruit else 0.0
        return cls(count, percent, _wilson(count, fruit)[0], _wilson(count + doubtful, fruit)[1])


@dataclass(frozen=True)
class Check:
    """One limit of the station file, held against one lot."""

    classes: list[str]
    at_most_percent: float | None
    at_least_percent: float | None
    deduct: float
    free_percent: float
    share: Share
    result: Result | None  # None: it sets a deduction only
    deduction_percent: float
    limits: MeasureLimits = field(default_factory=dict)


@dataclass(frozen=True)
class Verdict:
    result: Result | None  # None: the station file sets no limits
    deduction_percent: float | None  # of the price; only an accepted lot has one
    least_sample: int
    sample_too_small: bool
    checks: list[Check]
    unchecked: list[str]  # classes that a limit names, and a model that graded the lot does not know
    records_lost: bool


@dataclass(frozen=True)
class Evidence:
    """What is known of a load."""

    classes: Mapping[str, int]
    fruit: int  # with those that have no class
    graded_by: Sequence[Collection[str]]  # the classes of each model
    weight_t: float | None = None
    records_lost: bool = False
    # For each limit on measures, by its place: the fruit that it is about, and the others that it might be.
    fitting: Mapping[int, tuple[int, int]] = field(default_factory=dict)


def judge(rules: Mapping[str, Any], lot: Evidence) -> Verdict:
    """`rules` is the `[lots]` table."""
    least = _least_sample(rules["samples"], lot.weight_t)
    too_small = sum(lot.classes.values()) < max(least, 1)
    limits = {place: limit for place, limit in enumerate(rules["limits"]) if _is_filled_in(limit)}
    named = dict.fromkeys(name for limit in limits.values() for name in limit["classes"])
    unchecked = [name for name in named if any(name not in known for known in lot.graded_by)]
    checks = [
        _check(limit, place, lot, can_tell=set(limit["classes"]).isdisjoint(unchecked))
        for place, limit in limits.items()
    ]
    results = {check.result for check in checks}

    result: Result | None
    if not checks:
        result = "check by hand" if least and too_small else None
    elif too_small or lot.records_lost:
        result = "check by hand"
    else:
        result = (
            "reject" if "reject" in results else "check by hand" if "check by hand" in results else "accept"
        )
    deducts = result == "accept" and any(limit["deduct"] for limit in rules["limits"])
    deduction = round(min(100.0, sum(check.deduction_percent for check in checks)), 2) if deducts else None
    return Verdict(result, deduction, least, too_small, checks, unchecked, lot.records_lost)


def _is_filled_in(limit: Mapping[str, Any]) -> bool:
    return limit["deduct"] or limit["at_most_percent"] is not None or limit["at_least_percent"] is not None


def _least_sample(samples: list[dict[str, Any]], weight_t: float | None) -> int:
    """A load of unknown weight needs the largest sample."""
    return max((s["fruit"] for s in samples if weight_t is None or weight_t >= s["from_t"]), default=0)


def _check(limit: Mapping[str, Any], place: int, lot: Evidence, can_tell: bool) -> Check:
    of_classes = sum(lot.classes.get(name, 0) for name in set(limit["classes"]))
    count, doubtful = lot.fitting.get(place, (of_classes, lot.fruit - sum(lot.classes.values())))
    share = Share.of(count, lot.fruit, doubtful if can_tell else lot.fruit - count)
    most, least = limit["at_most_percent"], limit["at_least_percent"]
    top, bottom = 100 if most is None else most, least or 0

    result: Result | None
    if not can_tell:
        result = "check by hand"
    elif most is None and least is None:
        result = None
    elif share.low > top or share.high < bottom:
        result = "reject"
    else:
        result = "accept" if bottom <= share.low and share.high <= top else "check by hand"
    deduction = limit["deduct"] * max(0.0, share.percent - limit["free_percent"])
    return Check(**limit, share=share, result=result, deduction_percent=deduction)


def _wilson(count: int, total: int) -> tuple[float, float]:
    """Wilson's score interval, in percent. It holds for small samples and rare classes too."""
    if total == 0:
        return 0.0, 100.0
    middle = (count + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    return 100 * (middle - reach) if count else 0.0, 100 * (middle + reach) if count < total else 100.0
