import csv
from contextlib import closing

import pytest

from edge.fruit import Box, Fruit, GradedFruit
from edge.lots.summary import print_summary
from edge.records.recorder import Recorder
from tests.fakes.stations import write_station


def fruit(label, status="ok"):
    return Fruit(label, 0.9, status, Box(0, 0, 9, 9), {label: 0.9}, measures={"diameter_mm": 61.26})


@pytest.fixture
def station(tmp_path):
    return write_station(tmp_path, "absent.onnx", "belt", "usb")


@pytest.fixture
def recorded(station):
    with closing(Recorder(station.records, "one")) as recorder:
        recorder.settle(recorder.add(GradedFruit(fruit("ripe"), gate=17)), "fired")
        recorder.add(GradedFruit(fruit("=1+1"), gate=17))
    with closing(Recorder(station.records, "two")) as recorder:
        recorder.settle(recorder.add(GradedFruit(fruit("ripe"), gate=17)), "late")
        recorder.settle(recorder.add(GradedFruit(fruit("ripe"), gate=17)), "held", "the stop is pressed")
        recorder.add(GradedFruit(fruit("ripe", "unknown")))
        recorder.add(GradedFruit(fruit("", "unsure"), views=0))
    return station


def test_the_counts(recorded, ripeline):
    assert [" ".join(line.split()) for line in ripeline("report", recorded.file).stdout.splitlines()] == [
        "grade fruit fired late held",
        "=1+1 1 0 0 0",
        "ripe 3 1 1 1",
        "unknown 1 0 0 0",
        "missed 1 0 0 0",
        "all 6 1 1 1",
        "1 were on their way to a gate when the station died",
    ]


def test_a_run_counts_only_its_own_fruit(recorded, capsys):
    print_summary(recorded.records, this_run=True)
    assert capsys.readouterr().out.split()[-5:] == ["all", "4", "0", "1", "1"]


def test_the_csv_has_a_row_for_each_fruit_and_no_formulas(recorded, ripeline):
    rows = list(csv.DictReader(ripeline("report", recorded.records, "--csv").stdout.splitlines()))
    assert [(row["label"], row["model"]) for row in rows[:3]] == [
        ("ripe", "one"),
        ("'=1+1", "one"),
        ("ripe", "two"),
    ]
    assert (len(rows), rows[0]["diameter_mm"], rows[0]["gate"], rows[0]["time"][-1]) == (6, "61.3", "17", "Z")


def test_no_records_yet(station, refusal):
    assert "no records yet" in refusal("report", station.file)
    assert not station.records.exists()
