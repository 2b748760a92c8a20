"""Blemished fruit in a lot, and limits on measures."""

import json

import pytest
from pydantic import ValidationError

from edge.lots.grades import correct
from edge.lots.harvest import ripeness_by_block
from edge.lots.report import lot_report
from edge.lots.teaching import export_corrections
from edge.page.rendering import printable_report
from edge.station.config import read_station
from tests.edge.lots.ramp import NOON, rules

CLASS_ONE = {"diameter_mm": {"min": 60, "max": 75}, "blemish_percent": {"max": 2}}
RINGS = json.dumps({"width": 40, "height": 40, "outlines": [[[5, 5], [15, 5], [10, 15]]]})


@pytest.fixture(autouse=True)
def finding_blemishes(ramp):
    ramp.restart(measures=["blemish", "blemish_percent"])


def test_a_lot_reports_and_limits_its_share_blemished(ramp, tmp_path):
    lot = ramp.start(table=rules(limits=[{"classes": ["blemished"], "at_most_percent": 5}]))
    missed = ramp.grade("ripe", 80, photo=b"jpeg")
    ramp.grade("ripe", 20, photo=b"jpeg", status="blemished", blemish_outlines=RINGS)
    correct(ramp.book, missed, "blemished", NOON)
    report = lot_report(ramp.book, lot)
    assert (report.grades["blemished"].percent, report.grades["ripe"].percent) == (21, 79)
    assert report.verdict.result == "reject"
    assert "data:image/svg+xml" in printable_report(ramp.book, lot, read_station(ramp.file).page_setup())
    assert export_corrections(ramp.records, tmp_path / "out").photos == {"blemished": 1}


def test_a_limit_combines_a_class_with_measures(ramp):
    limits = [
        {"classes": ["ripe"], "limits": CLASS_ONE, "at_least_percent": 50},
        {"limits": {"diameter_mm": {"max": 60}}, "at_most_percent": 40},
    ]
    ramp.start(table=rules(limits=limits), block="north")
    ramp.grade("ripe", 70, diameter_mm=60, blemish_percent=1.9)
    ramp.grade("ripe", 10, diameter_mm=59.9, blemish_percent=0)
    ramp.grade("ripe", 10, diameter_mm=70, blemish_percent=2)
    ramp.grade("ripe", 4, blemish_percent=0)  # these might fit either limit
    wrong = ramp.grade("unripe", 6, diameter_mm=70, blemish_percent=0)
    correct(ramp.book, wrong, "ripe", NOON)
    lot = ramp.close()
    ripeness_by_block(ramp.book, 5)

    verdict = lot_report(ramp.book, lot).verdict
    assert (verdict.result, [check.share.count for check in verdict.checks]) == ("accept", [71, 10])
    assert [check.share.high for check in verdict.checks] == pytest.approx([82.5, 22.1], abs=0.1)
    assert "60 to 75 mm, under 2% blemish" in printable_report(
        ramp.book, lot, read_station(ramp.file).page_setup()
    )
    assert json.loads(ramp.book.value("SELECT rules FROM lot"))["limits"] == []  # as earlier releases read it


@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ({}, "which fruit it is about"),
        ({"limits": {"redness": {"min": 5}}}, "not a measure"),
        ({"limits": {"red_percent": {"min": 60, "max": 30}}}, "swap them"),
        ({"limits": {"blemish_percent": {"max": 0}}}, "no fruit would fit"),
    ],
)
def test_a_limit_that_cannot_work_is_refused(limit, cause):
    with pytest.raises(ValidationError, match=cause):
        rules(limits=[{"at_most_percent": 5, **limit}])
