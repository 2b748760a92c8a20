"""The learners that are ours against scikit-learn's, and the grid search."""

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC, SVR

from edge.errors import RipelineError
from export.heads import svm
from export.heads.classifiers import CLASSIFIERS
from export.heads.examples import Examples
from export.heads.learner import Targets
from export.heads.linear import Discriminant
from export.heads.neighbours import NearestNeighbours, ProbabilisticNetwork
from export.heads.scaling import SENSORS, Block, Scaling, pick_blocks
from export.heads.search import candidates
from export.heads.svm import SupportVectors
from export.recipe import Recipe, read_recipe
from export.steps import Step
from export.training.head import Head
from export.training.reduction import Reduction

LABELS = np.arange(160) % 4
ROWS, HELD = (np.random.default_rng(0).normal(size=(2, 160, 5)) + 2 * np.eye(5)[LABELS]).astype(np.float32)
TARGETS = Targets(LABELS, 4)


def examples_of(rows, labels, groups=None, values=None):
    features = np.asarray(rows, np.float32)[:, None, None]
    groups = np.arange(len(labels)) if groups is None else groups
    blocks = [Block(SENSORS, slice(0, features.shape[-1]))]
    return Examples(features, features, np.asarray(labels), groups, blocks, values=values)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("distance", ["euclidean", "cityblock", "cosine", "correlation"])
def test_knn_agrees_with_scikit_learn(distance, weights):
    expected = KNeighborsClassifier(5, weights=weights, metric=distance, algorithm="brute").fit(ROWS, LABELS)
    found = NearestNeighbours(5, distance, weights).fit(ROWS, TARGETS).predict(HELD)
    np.testing.assert_allclose(found, expected.predict_proba(HELD), atol=2e-3)


def test_pnn_cases_worked_on_paper():
    network = ProbabilisticNetwork(1).fit(np.array([[0.0], [1.0]]), Targets(np.arange(2), 2))
    np.testing.assert_allclose(network.predict(np.array([[0.0], [1e4]])), [[2 / 3, 1 / 3], [0, 1]])


@pytest.mark.parametrize("kernel_rows", [1000, 0], ids=["our kernel", "libsvm's kernel"])
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_svm_agrees_with_scikit_learn(kernel, kernel_rows, monkeypatch):
    monkeypatch.setattr(svm, "KERNEL_ROWS", kernel_rows)
    settings = {"kernel": kernel, "gamma": 1 / float(ROWS.var(axis=0).sum()), "coef0": 1}

    margins = OneVsRestClassifier(SVC(**settings)).fit(ROWS, LABELS).decision_function(HELD)
    logs = np.log(SupportVectors(kernel).fit(ROWS, TARGETS).predict(HELD))
    np.testing.assert_allclose(logs - logs[:, :1], margins - margins[:, :1], atol=0.03)

    duels = SVC(**settings).fit(ROWS, LABELS)
    outright = duels.decision_function(HELD).max(axis=1) > 2.5  # three duels won of three
    found = SupportVectors(kernel, scheme="one-vs-one").fit(ROWS, TARGETS).predict(HELD).argmax(axis=1)
    assert outright.mean() > 0.9
    np.testing.assert_array_equal(found[outright], duels.predict(HELD)[outright])

    found = SupportVectors(kernel).fit(ROWS, Targets(LABELS / 2)).predict(HELD)[:, 0]
    np.testing.assert_allclose(found, SVR(**settings).fit(ROWS, LABELS / 2).predict(HELD), atol=0.03)


@pytest.mark.parametrize("name", [name for name, learner in CLASSIFIERS.items() if "sweep" in vars(learner)])
@pytest.mark.parametrize("targets", [TARGETS, Targets(LABELS / 2)], ids=["classes", "numbers"])
def test_sharing_work_across_a_grid_changes_no_answer(name, targets):
    wider = {
        "forest": {"trees": [3, 7], "depth": ["any", 2, 99]},
        "svm": {"C": [1, 100, 1000], "gamma": [1, 0.01]},
    }
    learner, grid = CLASSIFIERS[name], candidates(Step(name=name, **wider.get(name, {})), targets.numeric)
    shared = learner.sweep([learner(**settings) for settings in grid], ROWS, targets, HELD)
    for settings, answers in zip(grid, shared, strict=True):
        np.testing.assert_allclose(answers, learner(**settings).fit(ROWS, targets).predict(HELD), atol=1e-6)


def test_a_grid_leaves_out_settings_that_a_kernel_ignores():
    step = Step(name="svm", kernel=["linear", "poly", "rbf"], degree=[1, 2, 3, 4], gamma=[1, 2], C=[1, 10])
    assert len(candidates(step, numeric=False)) == (1 + 4 + 2) * 2
    assert len(candidates(read_recipe("apple-hog").classifier, numeric=False)) == 6


def test_the_search_keeps_views_of_one_fruit_together():
    """With its own views to lean on, the nearest neighbour alone would seem perfect."""
    rng, labels = np.random.default_rng(0), np.arange(120) % 2
    fruit = rng.normal(size=(120, 2)) + labels[:, None]
    rows, labels = np.repeat(fruit, 4, axis=0) + rng.normal(0, 1e-3, (480, 2)), np.repeat(labels, 4)
    recipe = Recipe(classifier={"name": "knn", "distance": "euclidean", "k": [1, 61]})
    assert Head.fit(recipe, examples_of(rows, labels)).chosen["k"] == 1
    assert Head.fit(recipe, examples_of(rows, labels, np.arange(480) // 4)).chosen["k"] == 61


def test_the_search_finds_the_kernel_that_a_ring_needs():
    ring = np.hypot(*ROWS[:, 3:].T)
    recipe = Recipe(classifier={"name": "svm", "kernel": ["linear", "rbf"]})
    for values in (None, ring):
        examples = examples_of(ROWS[:, 3:], (ring > 1.2).astype(int), values=values)
        assert Head.fit(recipe, examples).chosen["kernel"] == "rbf"


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_the_least_that_a_fold_may_hold(name):
    recipe = Recipe(classifier={"name": name, **({"trees": 3} if name == "forest" else {})})
    for rows, labels in [([[1, 2], [2, 0]], [0, 3]), (np.ones((4, 2)), [0, 0, 1, 1])]:
        examples = examples_of(rows, labels)
        answers = Head.fit(recipe, examples).predict(examples.plain)
        assert answers.shape == (len(labels), len(set(labels)))
        np.testing.assert_allclose(answers.sum(axis=1), 1, atol=1e-5)
        if CLASSIFIERS[name].regresses:
            examples = examples_of(rows, labels, values=np.full(len(labels), 7.0))
            np.testing.assert_allclose(Head.fit(recipe, examples).predict(examples.plain), 7, atol=0.1)


def test_ridge_still_names_a_rare_class():
    taught = (LABELS > 0) | (np.arange(160) < 20)  # five rows of the first class, and forty of each other
    head = Head.fit(
        Recipe(classifier={"name": "ridge", "alpha": 0.3}), examples_of(ROWS[taught], LABELS[taught])
    )
    assert np.mean(head.predict(HELD[LABELS == 0, None]).argmax(axis=1) == 0) > 0.3


def test_the_discriminant_is_scikit_learns_and_finds_a_middle_stage():
    stages = np.arange(300) % 3
    rows = (np.random.default_rng(0).normal(size=(300, 4)) + 4 * stages[:, None] * [1, 0, 0, 0]).astype(
        np.float32
    )
    ours = Discriminant(alpha=1e-6).fit(rows, Targets(stages, 3)).predict(rows).argmax(axis=1)
    assert np.array_equal(ours, LinearDiscriminantAnalysis().fit(rows, stages).predict(rows))
    assert np.mean(ours[stages == 1] == 1) > 0.9


def test_a_classifier_that_cannot_regress_names_those_that_can():
    with pytest.raises(RipelineError, match=r'"naive-bayes" tells classes apart.*use svm, knn'):
        Head.fit(Recipe(classifier="naive-bayes"), examples_of(ROWS, LABELS, values=LABELS / 2))


def test_a_cache_shares_a_chain_and_changes_no_answer():
    examples, cache = examples_of(ROWS, LABELS), {}
    recipes = [Recipe(reducers=["ica", {"name": "ecfs", "dimensions": d}], classifier="svm") for d in (2, 3)]
    two, three = (Reduction.fit(recipe, examples, cache) for recipe in recipes)
    assert two.transforms[0] is three.transforms[0]
    assert two.selected == three.selected[:2]
    np.testing.assert_array_equal(three.apply(HELD), Reduction.fit(recipes[1], examples).apply(HELD))


def test_scaling_weighs_blocks_and_lifts_a_lone_sensor():
    rows = np.random.default_rng(0).normal(5, np.arange(1, 102), (50, 101))
    blocks = [Block("a", slice(0, 2), weight=3), Block("b", slice(2, 100)), Block(SENSORS, slice(100, 101))]
    np.testing.assert_allclose(Scaling.fit(rows, blocks).apply(rows).std(axis=0), [3, 3, *[1] * 98, 5], 1e-5)
    rows, blocks = pick_blocks(rows, blocks, [2, 0])
    np.testing.assert_allclose(
        np.ptp(Scaling.fit(rows, blocks, "range").apply(rows), axis=0), [1, 3, 3], 1e-5
    )
