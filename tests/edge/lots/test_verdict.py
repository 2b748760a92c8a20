from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from edge.lots.verdict import Evidence, Share, judge
from edge.station.config import read_station
from tests.edge.lots.ramp import CLASSES, rules

MILL = Path(__file__).parents[3] / "docs" / "examples" / "oil-palm-mill.toml"
AT_MOST_20 = {"classes": ["unripe"], "at_most_percent": 20}
AT_LEAST_70 = {"classes": ["ripe", "overripe"], "at_least_percent": 70}


def verdict(table, doubtful=0, weight_t=None, **classes):
    return judge(table, Evidence(classes, sum(classes.values()) + doubtful, [CLASSES], weight_t))


@given(st.integers(0, 2000), st.integers(0, 2000))
def test_the_interval_is_wilsons(count, others):
    if count + others:
        share, wilson = Share.of(count, count + others), binomtest(count, count + others)
        expected = [100 * end for end in wilson.proportion_ci(method="wilson")]
        assert [share.low, share.high] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("limits", "unripe", "ripe", "doubtful", "result"),
    [
        ([AT_MOST_20], 5, 95, 0, "accept"),
        ([AT_MOST_20], 15, 85, 0, "check by hand"),  # under the limit, but the load may not be
        ([AT_MOST_20], 25, 75, 0, "check by hand"),
        ([AT_MOST_20], 35, 65, 0, "reject"),
        ([AT_MOST_20], 5, 80, 15, "check by hand"),  # the doubtful might all be unripe
        ([AT_MOST_20], 40, 45, 15, "reject"),  # whatever they are
        ([AT_MOST_20], 40, 0, 0, "check by hand"),  # too few
        ([AT_MOST_20], 0, 49, 1, "check by hand"),  # too few with a class
        ([AT_LEAST_70], 10, 90, 0, "accept"),
        ([AT_LEAST_70], 50, 50, 0, "reject"),
        ([AT_LEAST_70], 0, 55, 45, "check by hand"),
        ([AT_LEAST_70, AT_MOST_20], 33, 67, 0, "reject"),  # one clear breach is enough
        ([], 10, 90, 0, None),
        ([], 1, 9, 0, "check by hand"),
    ],
)
def test_results(limits, unripe, ripe, doubtful, result):
    table = rules(limits=limits, samples=[{"fruit": 50}])
    assert verdict(table, doubtful, unripe=unripe, ripe=ripe).result == result


def test_an_empty_lot_is_never_accepted():
    assert verdict(rules(limits=[{"classes": ["unripe"], "deduct": 1}])).result == "check by hand"


def test_deductions_add_up_and_only_an_accepted_lot_has_one():
    table = rules(
        limits=[{**AT_MOST_20, "deduct": 0.5, "free_percent": 2}, {"classes": ["overripe"], "deduct": 0.1}]
    )
    assert verdict(table, unripe=16, ripe=154, overripe=30).deduction_percent == 4.5
    assert verdict(table, unripe=2, ripe=198).deduction_percent == 0
    assert verdict(table, unripe=100, ripe=100).deduction_percent is None


@pytest.mark.parametrize(("weight_t", "bunches"), [(0.5, 50), (4.99, 50), (5, 100), (30, 100), (None, 100)])
def test_the_mill_example_samples_by_weight_and_judges_nothing_until_filled_in(weight_t, bunches):
    lots = read_station(MILL).lots
    assert lots.misfit(CLASSES) is None
    short = verdict(lots.model_dump(), weight_t=weight_t, unripe=bunches - 1)
    enough = verdict(lots.model_dump(), weight_t=weight_t, unripe=bunches)
    assert (short.result, enough.result, enough.deduction_percent) == ("check by hand", None, None)


def test_a_limit_on_a_class_that_the_model_lacks_names_the_nearest():
    assert 'did you mean "over-ripe"' in read_station(MILL).lots.misfit(["unripe", "over-ripe"])
