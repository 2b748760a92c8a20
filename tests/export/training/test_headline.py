"""What `train` and `evaluate` say first, and whether the written model bears it out."""

import json

import numpy as np
import pytest
from PIL import Image

from edge import Grader
from export.datasets.dataset import Dataset, Sample
from export.datasets.groups import Grouping
from export.heads.examples import Examples
from export.heads.scaling import Block
from export.recipe import Recipe
from export.reports.wording import grouping_doubts
from export.training.extraction import Extracted
from export.training.extractor import Extractor
from export.training.measured import Measured, card_of


def measured(rows, labels, classifier, look_alikes=None):
    samples = [Sample("t.csv", "", "ab"[label], fingerprint=number) for number, label in enumerate(labels)]
    dataset, groups = Dataset(samples, ["a", "b"]), np.arange(len(rows))
    features, recipe = rows[:, None, None].astype(np.float32), Recipe(classifier=classifier)
    examples = Examples(features, features, labels, groups, [Block("sensors", slice(0, rows.shape[1]))])
    extracted = Extracted(dataset, [examples], Grouping(groups, "", [], look_alikes=look_alikes), {})
    return Measured(extracted, "", recipe, Extractor(recipe, None, sensors=["x"]), examples)


@pytest.mark.parametrize("seed", range(4))
def test_the_written_model_doubts_as_reported_whatever_each_fold_chose(seed):
    rng, labels = np.random.default_rng(seed), np.arange(2120) % 2
    rows = rng.normal(3.0 * labels)[:, None]
    fitted = measured(rows[:120], labels[:120], {"name": "svm", "gamma": [1, 0.001], "C": [0.5, 100]}).fit()
    sureness = fitted.outputs(rows[120:, None].astype(np.float32))["probabilities"].max(axis=1)
    reported = np.mean(fitted.statuses == "unsure")
    assert np.mean(sureness < fitted.thresholds.unsure) == pytest.approx(reported, abs=0.1)


@pytest.mark.parametrize("real", [False, True])
def test_a_score_that_rests_on_look_alikes_says_so(real, tmp_path):
    rng, fruit = np.random.default_rng(0), np.arange(40).repeat(4)
    rows = rng.normal(size=(40, 6))[fruit] + rng.normal(0, 0.05, (160, 6)) + 3 * real * (fruit % 2)[:, None]
    data = measured(rows, fruit % 2, {"name": "knn", "k": 1}, look_alikes=fruit)
    scores = card_of(data, data.fit(), tmp_path / "m.onnx").scores
    assert scores["accuracy"] > 0.95
    assert (scores["interval"][0] > 0.5) == real
    assert ("cannot tell" in " ".join(grouping_doubts(scores))) != real


def test_labels_dealt_at_random_to_turned_copies_are_called_a_guess(ripeline, tmp_path):
    rng = np.random.default_rng(0)
    for number in range(12):
        (folder := tmp_path / "data" / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        picture = Image.fromarray(rng.integers(0, rng.integers(90, 256, 3), (24, 24, 3)).astype(np.uint8))
        for angle in (0, 20, 250):
            turned = picture.resize((128, 128)).rotate(angle, Image.Resampling.BILINEAR)
            turned.save(folder / f"{rng.integers(10**9)}.jpg")
    result = ripeline("train", tmp_path / "data", "--recipe", "plain", "-o", tmp_path / "m.onnx")
    assert result.stdout.startswith("This model is no better than guessing")
    assert Grader(tmp_path / "m.onnx").card.scores["groups"] == 12
    assert (
        json.loads(ripeline("evaluate", tmp_path / "m.onnx", tmp_path / "data", "--json").stdout)["groups"]
        == 12
    )


def test_unknown_fruit_is_not_sorted_and_its_status_leads(ripeline, model, photos, tmp_path):
    (tmp_path / "ripe").mkdir()
    for photo in sorted((photos / "ripe").iterdir())[:4]:
        Image.merge("RGB", Image.open(photo).split()[::-1]).save(tmp_path / "ripe" / photo.name)
    lines = ripeline("evaluate", model, tmp_path).stdout.splitlines()
    assert lines[0].startswith("Would sort 0.0% of 4")
    assert "100.0% unknown" in lines[1]
    assert ripeline("grade", model, tmp_path / "ripe/000.jpg").stdout.splitlines()[1].startswith("unknown (")


def test_rows_that_are_equal_by_chance_are_not_called_trained_on(ripeline, tmp_path):
    for name, readings in (("old", range(20)), ("new", range(18, 38))):
        (tmp_path / f"{name}.csv").write_text(
            "x,class" + "".join(f"\n{x * x % 83},{'ab'[x % 2]}" for x in readings)
        )
    ripeline("train", tmp_path / "old.csv", "-o", tmp_path / "m.onnx")
    scores = (
        ripeline("evaluate", tmp_path / "m.onnx", tmp_path / f"{name}.csv", "--json")
        for name in ("old", "new")
    )
    assert [json.loads(each.stdout)["trained_on"] for each in scores] == [20, 0]
