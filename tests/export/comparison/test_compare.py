import csv
import json
import os
import shutil
import socket

import joblib
import numpy as np
import pytest

from edge import Grader
from edge.errors import RipelineError
from export.comparison.candidates import Candidate, Choices, combine
from export.comparison.compare import Plan, candidates_for, compare
from export.comparison.features import FeatureBank
from export.comparison.papers import PAPERS
from export.comparison.validation import Trial, Validation
from export.datasets.dataset import Layout
from export.datasets.reading import read_training_data
from export.heads.examples import Examples
from export.recipe import read_recipe
from export.training import workers
from export.training.extraction import extract
from export.training.tasks import Classify

PARTS = ("--feature", "mean-rgb,mean-rgb+bglam", "--reducer", "ecfs", "--dimensions", "1,3")
QUICK = (*PARTS, "--classifier", "naive-bayes", "--folds", 3, "--json")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with joblib.parallel_config("threading"):  # starting processes would take longer than these fits
        yield


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_parts_combine_and_settings_are_read_as_typed():
    choices = Choices(
        reducers=["none, ica+ecfs"], dimensions=["1-2"], classifiers=["svm(kernel=rbf, C=[1, 1e2])"]
    )
    found = combine([Candidate("table", read_recipe("table"))], choices)
    assert [(each.parts["reducer"], each.dimensions) for each in found] == [
        ("none", None),
        ("ica+ecfs", 1),
        ("ica+ecfs", 2),
    ]
    assert found[0].recipe.classifier.settings == {"kernel": "rbf", "C": [1, 100]}


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        (Choices(classifiers=["svn"]), 'did you mean "svm"'),
        (Choices(classifiers=["svm(C=)"]), "cannot read"),
        (Choices(dimensions=["3"]), "needs a reducer"),
        (Choices(reducers=["pca"], dimensions=["9-1"]), "cannot read"),
        (Choices(reducers=["pca"], dimensions=["1-9999"]), "over the limit"),
    ],
)
def test_parts_that_make_no_sense_are_refused(choices, cause):
    with pytest.raises(RipelineError, match=cause):
        combine([Candidate("table", read_recipe("table"))], choices)


@pytest.mark.parametrize(("name", "count"), [("palm", 60), ("apple", 12), ("citrus", 16)])
def test_each_papers_table_is_whole_and_holds_its_recipe(name, count):
    recipes = [each.recipe for each in PAPERS[name].candidates()]
    assert len(recipes) == count
    assert read_recipe(PAPERS[name].recipe) in recipes


def test_shared_features_are_those_that_train_would_compute(photos):
    dataset = read_training_data(photos, Layout())
    base = read_recipe("gooseberry-colour").but(copies=1)
    recipes = [base.but(features=["mean-rgb", "bglam"]), base.but(features=["mean-lab", "mean-rgb"])]
    bank = FeatureBank(dataset, recipes, None, workers.Workers())
    [alone] = extract(dataset, [(bank.extractor(recipes[1]), 1)]).examples
    assert [each.features.shape[-1] for each in bank.computed.values()] == [3 + 45 + 3]
    assert np.allclose(bank.examples(recipes[1]).features, alone.features)
    assert bank.examples(recipes[1]).blocks == alone.blocks


def test_the_winner_of_many_guessers_scores_no_better_than_chance():
    rng, labels, folds = np.random.default_rng(0), np.arange(120) % 2, np.arange(120) // 40
    validation = Validation(
        Classify(2), Examples(labels, labels, labels, np.arange(120), []), folds, "accuracy"
    )
    guesses = rng.dirichlet([1, 1], (60, 120))
    splits = [(0,), (1,), (2,), (0, 1), (0, 2), (1, 2)]
    trials = [Trial({split: each[np.isin(folds, split)] for split in splits}) for each in guesses]
    assert max(validation.score(each) for each in guesses) > 0.58
    assert validation.score(validation.winner_held_out(trials)[0]) < 0.56


def test_a_fold_has_no_say_in_choosing_its_own_winner(tmp_path):
    rng, table = np.random.default_rng(0), tmp_path / "noise.csv"
    np.savetxt(
        table,
        np.c_[np.arange(60) % 2, rng.normal(size=(60, 8))],
        "%.4f",
        ",",
        header="class,a,b,c,d,e,f,g,h",
        comments="",
    )
    dataset = read_training_data(table, Layout())
    choices = Choices(reducers=["ecfs"], dimensions=["1-4"], classifiers=["naive-bayes"])
    candidates = candidates_for(dataset, (), choices, None)
    first = compare(dataset, candidates, Plan(folds=3), workers.Workers())

    examples, held = next(iter(first.bank.computed.values())), first.folds == 0
    examples.labels[held] = 1 - examples.labels[held]
    validation = Validation(Classify(2), examples, first.folds, "accuracy")
    trials = validation.run([each.recipe for each in candidates], first.bank, workers.Workers())
    assert np.allclose(validation.winner_held_out(trials)[0][held], first.winner_held_out[held])


def test_compare_ranks_saves_and_exports(ripeline, photos, tmp_path):
    result = json.loads(ripeline("compare", photos, *QUICK, "--csv", "out", "-o", "best.onnx").stdout)
    ranking = result["ranking"]
    assert [row["score"] for row in ranking] == sorted((row["score"] for row in ranking), reverse=True)
    assert len(ranking) == len(rows(tmp_path / "out/ranking.csv")) == 4
    assert all(row["milliseconds"] > 0 and row["kilobytes"] > 0 for row in ranking)

    honest = [
        row["predicted"] == row["label"]
        for row in rows(tmp_path / "out/predictions.csv")
        if row["rank"] == "winner"
    ]
    card = Grader(tmp_path / "best.onnx").card
    assert np.mean(honest) == result["winner"]["accuracy"] == card.scores["accuracy"] > 0.8
    assert card.recipe["reducers"] == ranking[0]["settings"]["reducers"]
    assert {row["fold"] for row in rows(tmp_path / "out/folds.csv")} == {"1", "2", "3"}
    assert len(rows(tmp_path / "out/features-1.csv")[0]) == 3 + 3 + 45
    assert {"seed", "scikit-learn"} <= {row["name"] for row in rows(tmp_path / "out/run.csv")}
    report = (tmp_path / "comparison.html").read_text()
    assert "Score against dimensions" in report
    assert ranking[0]["heads"][0]["selected"][0] in report


def test_compare_writes_over_no_other_tables(refusal, photos, tmp_path):
    (tmp_path / "folds.csv").write_text("mine")
    assert "holds other files" in refusal("compare", photos, "--csv", tmp_path)


def test_a_cluster_that_cannot_see_the_photos_gives_the_same_answer(ripeline, photos, tmp_path):
    distributed = pytest.importorskip("distributed")
    shutil.copytree(photos, "here")
    (tmp_path / "elsewhere").mkdir()
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as cluster:
        with cluster.get_client() as client:
            client.run(os.chdir, tmp_path / "elsewhere")
            assert list(client.run(os.path.exists, "here").values()) == [False]
        there = json.loads(ripeline("compare", "here", *QUICK, "--cluster", cluster.scheduler_address).stdout)
    here = json.loads(ripeline("compare", "here", *QUICK).stdout)
    assert there["winner"] == here["winner"]
    assert [row["score"] for row in there["ranking"]] == [row["score"] for row in here["ranking"]]


def test_an_absent_scheduler_is_named(refusal, photos, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "CONNECT_S", 0.2)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unanswered.getsockname()[1]}"
        assert f"no Dask scheduler answers at {address}" in refusal("compare", photos, "--cluster", address)


def test_train_takes_the_winner_and_the_recipe_that_it_began_as(ripeline, photos):
    winner = json.loads(ripeline("compare", photos, *QUICK).stdout)["ranking"][0]
    assert read_recipe(winner["recipe"]).size == winner["settings"]["size"]
    assert read_recipe("comparison.winner.toml").model_dump() == winner["settings"] | {"description": ""}
