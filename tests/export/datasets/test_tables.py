"""Which columns are readings, and which rows are of one fruit."""

import numpy as np
import pytest

from edge import Grader
from export.datasets.counters import counters
from export.datasets.dataset import Layout
from export.datasets.reading import read_training_data
from export.jobs.train import train

RNG, ROWS = np.random.default_rng(0), np.arange(120)
FRUIT = ROWS // 3


def written(folder, **columns):
    lines = zip(*([name, *map(str, cells)] for name, cells in columns.items()), strict=True)
    (folder / "t.csv").write_text("\n".join(map(",".join, lines)), encoding="utf-8")
    return folder / "t.csv"


def named(readings):
    return {f"r{number}": column for number, column in enumerate(readings.round(4).T)}


COUNTS = {
    "with gaps": np.cumsum(RNG.integers(1, 5, 120)),
    "three rows each": FRUIT + 1,
    "two to four rows each": np.repeat(ROWS + 101, RNG.integers(2, 5, 120))[:120],
    "shuffled": RNG.permutation(120),
    "downwards": 500 - ROWS,
    "afresh for each class": ROWS % 40,
    "minutes": np.cumsum(RNG.uniform(0.5, 1.5, 120)),
    "Unix time": 1.79e9 + RNG.integers(0, 10**6, 120),
    "milliseconds": 1.79e12 + ROWS * 47_000,
    "spreadsheet dates": 45_400 + RNG.integers(0, 6, 120),
    "dates as digits": 20_240_501 + RNG.integers(0, 20, 120),
}
READINGS = {
    "starch index": RNG.integers(1, 9, 120),
    "sorted starch index": np.sort(RNG.integers(1, 9, 120)),
    "sorted grams": np.sort(RNG.normal(150, 20, 120).round()),
    "sorted Brix": np.sort(RNG.uniform(8, 16, 120).round(2)),
    "pixels": RNG.normal(45_000, 4000, 120).round(),
}


def test_columns_that_count_or_time_the_rows_are_known_by_their_values():
    assert counters({name: np.array(each, float) for name, each in (COUNTS | READINGS).items()}) == [*COUNTS]


def test_neither_the_day_nor_the_fruits_name_is_taken_for_the_target(tmp_path):
    columns = {"day": [f"2024-05-0{1 + n % 3}" for n in ROWS], "name": [f"F{n}" for n in FRUIT]}
    table = written(tmp_path, **columns, x=RNG.normal(size=120), stage=np.where(FRUIT % 2, "ripe", "green"))
    assert read_training_data(table, Layout()).target == "stage"


def test_a_reading_that_looks_like_a_count_can_be_kept(tmp_path):
    table = written(tmp_path, día=FRUIT, x=RNG.normal(size=120), label=ROWS % 2)
    assert read_training_data(table, Layout()).sensors == ["x"]
    assert read_training_data(table, Layout(keep=("día",))).sensors == ["día", "x"]


@pytest.mark.parametrize(
    ("noise", "shuffled", "names", "told_by"),
    [
        (9, False, FRUIT + 1, 'the column "果実"'),
        (9, True, np.char.add("F", FRUIT.astype(str)), 'the column "果実"'),
        (0.3, False, ROWS, "readings that are nearly alike"),
        (0.03, True, ROWS, "readings that are nearly alike"),
    ],
)
def test_repeated_readings_share_a_group(tmp_path, noise, shuffled, names, told_by):
    rng = np.random.default_rng(1)
    order = rng.permutation(120) if shuffled else ROWS
    readings = rng.normal(size=(40, 6))[FRUIT] + rng.normal(0, noise, (120, 6))
    kinds = rng.choice(["ripe", "green"], 40)[FRUIT]
    table = written(tmp_path, 果実=names[order], **named(readings[order]), madurez=kinds[order])
    dataset = read_training_data(table, Layout())
    pairs = {
        (fruit, each.group or each.name) for fruit, each in zip(FRUIT[order], dataset.samples, strict=True)
    }
    assert (len(pairs), dataset.grouped_by) == (40, told_by)
    assert len({group for _, group in pairs}) >= 32


@pytest.mark.parametrize("by_a_reading", [False, True])
def test_separate_fruit_are_not_grouped_however_the_table_is_sorted(tmp_path, by_a_reading):
    rng = np.random.default_rng(2)
    readings = rng.normal(size=(120, 1)) + rng.normal(0, 0.3, (120, 4)) + 5 * (ROWS // 15)[:, None]
    order = np.argsort(readings[:, 0]) if by_a_reading else ROWS
    dataset = read_training_data(
        written(tmp_path, **named(readings[order]), label=(ROWS // 15)[order]), Layout()
    )
    assert {each.group for each in dataset.samples} == {None}


@pytest.mark.parametrize("seed", range(3))
def test_repeats_of_noise_score_as_chance(tmp_path, seed):
    rng = np.random.default_rng(seed)
    readings = rng.normal(size=(40, 6))[FRUIT] + rng.normal(0, 0.05, (120, 6))
    table = written(tmp_path, **named(readings), label=rng.permutation(40)[FRUIT] % 2)
    low, high = train(table, tmp_path / "m.onnx").card.scores["interval"]
    assert low < 0.5 < high


def test_shuffled_repeats_that_are_too_noisy_to_group_are_owned_up_to(tmp_path, ripeline):
    rng = np.random.default_rng(0)
    fruit = rng.permutation(FRUIT)
    readings = rng.normal(size=(40, 6))[fruit] + rng.normal(0, 0.35, (120, 6))
    table = written(tmp_path, **named(readings), label=fruit % 2)
    (tmp_path / "knn.toml").write_text('classifier = {name = "knn", k = 1}')
    printed = ripeline("train", table, "--recipe", tmp_path / "knn.toml", "-o", tmp_path / "m.onnx").stdout
    scores = Grader(tmp_path / "m.onnx").card.scores
    assert scores["interval"][0] < 0.6 < 0.8 < scores["accuracy"]
    assert "The readings cannot tell which rows are of the same fruit" in printed


@pytest.mark.parametrize(
    ("values", "classes", "said"),
    [(range(8, 16), 0, "as a quantity"), (range(1, 8), 7, "as classes in no order")],
)
def test_whole_numbers_far_from_zero_are_a_quantity_and_either_way_it_is_said(
    tmp_path, values, classes, said
):
    table = written(tmp_path, x=RNG.normal(size=120), y=RNG.choice(values, 120))
    dataset = read_training_data(table, Layout(target="y"))
    assert (len(dataset.classes), said in " ".join(dataset.notes)) == (classes, True)


def test_what_is_not_taken_as_written_is_named(tmp_path):
    grams = [f"{each:.1f} g" for each in RNG.normal(150, 20, 120)]
    table = written(tmp_path, label=ROWS % 2, mass=grams, x=np.where(ROWS == 4, -999, RNG.normal(size=120)))
    table.write_text(table.read_text() + "\nTotal,,")
    dataset = read_training_data(table, Layout())
    assert (len(dataset.samples), dataset.sensors) == (119, ["mass", "x"])
    for said in ("mass (g)", "-999 in x", "missing value: rows 6", "sum up others: rows 122"):
        assert said in " ".join(dataset.notes)


def test_the_default_for_a_table_suits_spectra_and_curves_alike(tmp_path):
    rng, bands = np.random.default_rng(0), np.linspace(0, 1, 60)
    brix = rng.uniform(8, 16, 40)
    spectra = rng.normal(1, 0.3, (40, 1)) + 0.004 * np.outer(brix, np.exp(-(((bands - 0.4) / 0.1) ** 2)))
    table = written(tmp_path, brix=brix, **named(spectra + rng.normal(0, 0.001, spectra.shape)))
    assert train(table, tmp_path / "a.onnx", layout=Layout(target="brix")).card.scores["rmse"] < 0.3

    points = rng.normal(size=(120, 2))
    table = written(tmp_path, **named(points), label=np.where(np.hypot(*points.T) > 1.2, "rim", "core"))
    assert train(table, tmp_path / "b.onnx").card.scores["accuracy"] > 0.9
