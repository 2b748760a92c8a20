"""One grade from several views, where they differ."""

import numpy as np
import pytest

from edge.fruit import Box
from edge.model.card import Card, Thresholds
from edge.model.decision import View, decide, telling_view

A, B, C = (0.96, 0.02, 0.02), (0.02, 0.96, 0.02), (0.02, 0.02, 0.96)


def decided(views, **card):
    card = Card(task="classify", classes=["a", "b", "c"], **card)
    fruit = decide(views, Box(0, 0, 1, 1), card, Thresholds(unsure=0.55))
    return fruit, telling_view(views, fruit, card)


@pytest.mark.parametrize(
    ("sightings", "card", "grade", "telling"),
    [
        ([A, C, A], {}, "unsure", 1),
        ([A, A, A, A, (0.5, 0, 0.5)], {}, "unsure", 4),
        ([(0.7, 0.3, 0), (0.75, 0.25, 0), (0.45, 0.55, 0)], {}, "a", None),  # alike from every side
        ([A, B, A], {"ordered": True}, "a", None),
        ([A, C, A], {"ordered": True}, "unsure", 1),
        ([A, A, C], {"defects": ["c"]}, "c", 2),
        ([A, B, A], {"defects": ["b"], "ordered": True}, "b", 1),
        ([A, A, (0.7, 0, 0.3)], {"defects": ["c"]}, "unsure", 2),
        ([A, A, A], {"defects": ["c"]}, "a", None),
    ],
)
def test_a_clear_sighting_is_never_averaged_away(sightings, card, grade, telling):
    views = [View({"probabilities": np.array(each)}) for each in sightings]
    fruit, view = decided(views, **card)
    assert fruit.grade == grade
    assert view is (None if telling is None else views[telling])


@pytest.mark.parametrize(("worst", "status"), [(0.9, "ok"), (1.2, "blemished"), (np.nan, "blemished")])
def test_a_fruit_is_as_blemished_as_its_worst_view(worst, status):
    def view(score, percent):
        outputs = {"probabilities": A, "blemish": score, "blemish_percent": percent}
        return View({name: np.array(each) for name, each in outputs.items()})

    fruit, _ = decided([view(0.2, 0), view(worst, 6), view(0.3, 1)], measures=["blemish", "blemish_percent"])
    assert (fruit.label, fruit.status, fruit.blemish_percent) == ("a", status, 6)
