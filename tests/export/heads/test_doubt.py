import numpy as np
import pytest
from scipy.special import softmax

from export.heads.calibration import LEAST_SURE, MOST_UNSURE, WANTED_ERROR, Calibration, unsure_threshold
from export.heads.examples import Examples
from export.heads.novelty import UNKNOWN_FROM, Novelty
from export.heads.scaling import Block


def honest_grades(spread, count=6000):
    rng = np.random.default_rng(0)
    truth = softmax(rng.normal(0, spread, (count, 3)), axis=1)
    return truth, (rng.random((count, 1)) > truth.cumsum(axis=1)).sum(axis=1)


def test_calibration_restores_honest_probabilities():
    truth, labels = honest_grades(2)
    timid = softmax(np.log(truth) / 5, axis=1)
    assert Calibration.fit(timid, labels, len(labels)).apply(timid) == pytest.approx(truth, abs=0.03)


def test_a_few_fruit_without_a_mistake_do_not_give_certainty():
    labels = np.arange(10) % 2
    flawless = np.where(np.eye(2)[labels], 0.7, 0.3)
    assert 0.9 < Calibration.fit(flawless, labels, 10).apply(flawless).max() < 0.97


def test_unsure_brings_the_error_among_the_rest_down():
    shares, labels = honest_grades(7)
    sure = shares.max(axis=1) >= unsure_threshold(shares, labels)
    assert np.mean(shares.argmax(axis=1) != labels) > WANTED_ERROR
    assert np.mean((shares.argmax(axis=1) != labels)[sure]) == pytest.approx(WANTED_ERROR, abs=0.002)


def test_unsure_is_bounded_both_ways():
    shares, labels = honest_grades(2)
    assert np.mean(shares.max(axis=1) < unsure_threshold(shares, labels)) == pytest.approx(
        MOST_UNSURE, abs=0.01
    )
    assert unsure_threshold(shares, shares.argmax(axis=1)) == LEAST_SURE


def test_repeated_views_of_a_fruit_do_not_make_new_fruit_unknown():
    rng = np.random.default_rng(0)
    fruit = rng.normal(0, 1, (100, 1, 1, 8)).astype(np.float32)
    views, groups = fruit.repeat(5, axis=0), np.arange(100).repeat(5)
    novelty = Novelty.fit(Examples(views, views, groups % 2, groups, [Block("hog", slice(0, 8))]))
    fresh = rng.normal(0, 1, (500, 1, 8)).astype(np.float32)
    assert np.mean(novelty.score(fresh) > UNKNOWN_FROM) <= 0.02
    assert np.mean(novelty.score(fresh + 4) > UNKNOWN_FROM) == 1
