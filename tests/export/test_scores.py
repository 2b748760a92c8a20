import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from export.intervals import Evidence
from export.scores import score_grades, score_sorting, score_values


def test_a_confusion_matrix_worked_by_hand():
    labels, guesses = np.repeat([0, 0, 1, 1], [4, 1, 2, 3]), np.repeat([0, 1, 0, 1], [4, 1, 2, 3])
    scores = score_grades("ab", labels, np.eye(2)[guesses])
    assert scores["confusion"] == [[4, 1], [2, 3]]
    assert [scores[name] for name in ("accuracy", "kappa", "mcc")] == pytest.approx(
        [0.7, 0.4, 0.408], abs=1e-3
    )
    assert [scores["by_class"][name]["specificity"] for name in "ab"] == pytest.approx([0.6, 0.8])


def test_probabilities_are_compared_with_the_truth_over_all_classes():
    scores = score_grades("ab", np.array([0]), np.array([[0.8, 0.2]]))
    assert (scores["mae"], scores["rmse"], scores["roc_auc"]) == (
        pytest.approx(0.2),
        pytest.approx(0.2),
        None,
    )


def test_means_over_classes_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    labels, probabilities = rng.integers(4, size=200), rng.dirichlet([1] * 4, 200)
    scores = score_grades("abcd", labels, probabilities)
    expected = metrics.precision_recall_fscore_support(labels, probabilities.argmax(axis=1), average="macro")
    assert [scores[name] for name in ("precision", "recall", "f1")] == pytest.approx(expected[:3])
    assert scores["roc_auc"] == pytest.approx(metrics.roc_auc_score(labels, probabilities, multi_class="ovr"))


def test_steps_count_how_far_off_each_grade_is():
    assert score_grades("abc", np.array([0, 0, 0, 2]), np.eye(3)[[0, 1, 2, 0]], steps=[0, 1, 2])[
        "steps_off"
    ] == [1, 1, 2]


def test_views_of_one_fruit_do_not_narrow_the_interval():
    right = np.arange(20) < 15
    wilson = binomtest(15, 20).proportion_ci(method="wilson")
    assert Evidence(np.arange(20)).share(right) == pytest.approx(list(wilson))
    assert Evidence(np.repeat(range(20), 10)).share(np.repeat(right, 10)) == pytest.approx(list(wilson))


def test_errors_of_a_numeric_target():
    scores = score_values(np.array([0.0, 10.0]), np.array([3.0, 9.0]))
    assert [scores[name] for name in ("mae", "rmse", "bias", "r2")] == pytest.approx([2, 5**0.5, 1, 0.8])


def test_only_fruit_that_is_ok_counts_as_sorted():
    statuses = np.repeat(["ok", "unsure", "unknown"], [4, 2, 4])
    scores = score_sorting(np.arange(10) > 2, statuses, Evidence(np.arange(10)))
    assert [scores[name] for name in ("sorted", "error_when_sure", "unsure", "unknown")] == [
        0.4,
        0.25,
        0.2,
        0.4,
    ]
    assert scores["error_when_sure_interval"] == pytest.approx(
        list(binomtest(1, 4).proportion_ci(method="wilson"))
    )


def test_always_naming_the_common_class_is_guessing_and_finding_the_rare_one_is_not():
    labels = np.repeat([0, 1], [190, 10])
    assert not score_grades("ab", labels, np.eye(2)[0 * labels])["beats_guessing"]
    eager = score_grades("ab", labels, np.eye(2)[np.repeat([0, 1], [175, 25])])
    assert eager["accuracy"] < 0.95
    assert eager["beats_guessing"]


def test_a_number_beats_guessing_only_by_more_than_luck():
    truth, noise = np.random.default_rng(0).normal(size=(2, 60))
    assert score_values(truth, truth + noise / 3)["beats_guessing"]
    assert not score_values(truth, truth / 50 + noise / 10)["beats_guessing"]


def test_a_spread_that_is_judged_from_few_fruit_counts_for_less():
    right, fruit = np.repeat([9, 5, 8, 6], 10) > np.tile(range(10), 4), np.repeat(range(4), 10)
    low, high = Evidence(fruit).share(right)
    each = right.reshape(4, 10).mean(axis=1)
    assert high - low > 2 * 1.96 * each.std(ddof=1) / 2


def test_an_accuracy_whose_interval_holds_chance_is_called_a_guess():
    labels, evidence = np.repeat(range(3), 15), Evidence(np.arange(45), cross_validated=True)
    guesses = np.where(np.tile(range(15), 3) < np.repeat([9, 6, 8], 15), labels, (labels + 1) % 3)
    scores = score_grades("abc", labels, np.eye(3)[guesses], evidence)
    assert (scores["interval"][0] < 1 / 3, scores["beats_guessing"]) == (True, False)
