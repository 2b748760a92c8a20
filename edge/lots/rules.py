"""A lot's rules: the station file's `[lots]` table as the lot began, and as the book keeps it."""

import json
from collections.abc import Mapping
from typing import Any

from edge.measures import MEASURES, limit_in_words

Rules = dict[str, Any]
MeasureLimits = Mapping[str, Mapping[str, float | None]]  # each measure's `min` and `max`


def packed(rules: Mapping[str, Any]) -> str:
    """Limits on measures are kept apart, since an earlier release would fail on them."""
    plain = [
        {k: v for k, v in each.items() if k != "limits"} for each in rules["limits"] if not each.get("limits")
    ]
    measured = [each for each in rules["limits"] if each.get("limits")]
    return json.dumps({**rules, "limits": plain, "measured_limits": measured})


def unpacked(text: str) -> Rules:
    rules = json.loads(text)
    return rules | {"limits": [*rules["limits"], *rules.pop("measured_limits", [])]}


def conditions(rules: Rules) -> dict[int, str]:
    """In SQL, for each limit that is on measures, by its place among them all."""
    return {
        place: " AND ".join(
            f"{name} {sign} {float(bounds[edge])!r}" if name in MEASURES else "NULL"  # a later release's
            for name, bounds in limit["limits"].items()
            for edge, sign in (("min", ">="), ("max", "<"))
            if bounds[edge] is not None
        )
        for place, limit in enumerate(rules["limits"])
        if limit.get("limits")
    }


def limits_in_words(limits: MeasureLimits) -> list[str]:
    return [
        limit_in_words(name, each["min"], each["max"]) if name in MEASURES else name
        for name, each in limits.items()
    ]
