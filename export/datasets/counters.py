"""Columns that only count or time a table's rows. In a table sorted by class they give every answer away.

They are known by their values, since headings come in any language. A table may also be sorted by a real
reading, whose steps from row to row are then uneven: many ties or tiny ones, and a few large.
"""

import re
from collections.abc import Mapping

import numpy as np

MANY = 10  # different values, beyond those of a score such as starch 1 to 10
TELLING_ROWS = 30
MOST_DATES = 3  # more columns that look like a spreadsheet's dates are a sensor's channels
_HEADING = re.compile(r"(?i:(^|[\W_])(id|no|nr|row|#)\.?$|^index$)|[a-z]I[Dd]$")
_SERIAL_DAYS = 36_526, 55_153  # 2000 to 2050, as spreadsheets count
_UNIX_SECONDS = 1e9, 2.6e9
_DIGITS_OF_A_DATE = re.compile(r"20[0-4]\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d{4}|\d{6})?")
FIVE_YEARS = 1830


def counters(columns: Mapping[str, np.ndarray]) -> list[str]:
    given = {name: values[~np.isnan(values)] for name, values in columns.items()}
    given = {name: values for name, values in given.items() if len(values) > 1}
    dates = [name for name, values in given.items() if _within_five_years(values, _SERIAL_DAYS, 1)]
    return [
        name
        for name, values in given.items()
        if (name in dates and len(dates) <= MOST_DATES)
        or (_are_whole(values) and (_are_names(values) or (_HEADING.search(name) and values.max() > 1)))
        or _are_times(values)
        or _count_on(values)
    ]


def _are_whole(values: np.ndarray) -> bool:
    return bool((values % 1 == 0).all())


def _within_five_years(values: np.ndarray, era: tuple[float, float], day: float) -> bool:
    return bool(era[0] <= values.min() and values.max() <= era[1] and np.ptp(values) <= FIVE_YEARS * day)


def _are_times(values: np.ndarray) -> bool:
    """Unix time in seconds or their fractions, or digits such as 20240501."""
    return any(_within_five_years(values / 1000**power, _UNIX_SECONDS, 86_400) for power in range(4)) or all(
        _DIGITS_OF_A_DATE.fullmatch(f"{each:.15g}") for each in values
    )


def _are_names(values: np.ndarray) -> bool:
    """In any order, each turns up equally often, where a reading would be bound to repeat some more."""
    _, counts = np.unique(values, return_counts=True)
    ties_by_chance = len(counts) ** 2 / 2 / (np.ptp(values) + 1)
    odd_ones = len(counts) - np.bincount(counts).max()
    return bool(ties_by_chance > MANY / 2 and odd_ones <= min(ties_by_chance, len(counts)) / 10)


def _count_on(values: np.ndarray) -> bool:
    """Up or down, perhaps with gaps, a few rows to each number, or a fresh start for each class."""
    starts = np.flatnonzero(np.diff(values, prepend=np.nan))
    runs, steps = np.diff(starts, append=len(values)), np.diff(values[starts])
    if len(steps) < 2:
        return False
    steps = steps * np.sign(np.median(steps))
    onward = steps[steps > 0]
    if len(onward) < 0.85 * len(steps):
        return False
    whole, by_one = _are_whole(values), (onward == 1).mean() > 0.8
    in_equal_runs = np.bincount(runs).max() >= 0.9 * len(runs)
    if len(starts) <= MANY:
        return bool(by_one and np.ptp(runs) == 0 and (runs[0] == 1 or len(starts) >= MANY / 2))
    if not in_equal_runs:
        from_one, even_runs = values.min() in (0, 1), runs.std() <= 0.4 * runs.mean()
        return bool(by_one and runs.max() <= MANY and (from_one or even_runs))
    evenness = np.quantile(onward, 0.1) / np.median(onward)
    if len(starts) < TELLING_ROWS:
        return bool(whole and (evenness >= 0.8 or (np.ptp(runs) == 0 and np.median(onward) <= 3)))
    straight = abs(np.corrcoef(values[starts], starts)[0, 1]) > 0.99
    no_ties = (runs != np.median(runs)).mean() <= 0.01
    return bool(evenness >= 0.6 or (no_ties and straight and (whole or evenness >= 0.4)))
