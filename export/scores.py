"""How well a set of grades, or of predicted numbers, matches the truth."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn import metrics

from edge.fruit import BLEMISHED, DOUBTS
from export.intervals import Evidence

Scores = dict[str, Any]

_AVERAGED = ("precision", "recall", "specificity", "f1", "roc_auc", "pr_auc")


def score_grades(
    classes: Sequence[str],
    labels: np.ndarray,
    probabilities: np.ndarray,
    evidence: Evidence | None = None,
    steps: Sequence[int] = (),
) -> Scores:
    """Means over classes weigh alike every class that has samples. `steps` places ordered classes."""
    guesses = probabilities.argmax(axis=1)
    right, evidence = guesses == labels, evidence or Evidence(np.arange(len(labels)))
    confusion = confusion_matrix(labels, guesses, len(classes))
    by_class = {
        name: _against_the_rest(labels == label, guesses == label, probabilities[:, label])
        for label, name in enumerate(classes)
    }
    present = [each for each in by_class.values() if each["samples"]]
    errors = probabilities - (labels[:, None] == np.arange(len(classes)))
    varied, interval = len(present) > 1, evidence.share(right)
    least = min(interval[0], _least_mean_recall(labels, right, evidence))
    scores = {
        "samples": len(labels),
        "accuracy": float(right.mean()),
        "interval": interval,
        "beats_guessing": least > _chance(labels, len(classes)),
        **{name: _mean([each[name] for each in present]) for name in _AVERAGED},
        "kappa": float(metrics.cohen_kappa_score(labels, guesses)) if varied else None,
        "mcc": float(metrics.matthews_corrcoef(labels, guesses)) if varied else None,
        "mae": float(np.abs(errors).mean()),
        "rmse": float(np.sqrt((errors**2).mean())),
        "by_class": by_class,
        "confusion": confusion.tolist(),
    }
    if steps:
        off = np.abs(np.take(steps, guesses) - np.take(steps, labels))
        scores |= {
            "steps_off": np.bincount(off, minlength=max(steps) + 1).tolist(),
            "mean_steps_off": float(off.mean()),
        }
    return scores


def score_values(truth: np.ndarray, predicted: np.ndarray, evidence: Evidence | None = None) -> Scores:
    """All in the target's own units, but for `r2`."""
    errors, deviation = predicted - truth, float(truth.std())
    rmse = float(np.sqrt(np.mean(errors**2)))
    gain = (evidence or Evidence(np.arange(len(truth)))).mean(
        np.abs(truth - np.median(truth)) - np.abs(errors)
    )
    return {
        "samples": len(truth),
        "mae": float(np.abs(errors).mean()),
        "rmse": rmse,
        "bias": float(errors.mean()),
        "within": float(np.quantile(np.abs(errors), 0.95)),  # 95% of errors are no larger
        "deviation": deviation,  # the RMSE of always answering with the mean
        "r2": 1 - (rmse / deviation) ** 2 if deviation else None,
        "beats_guessing": rmse < deviation and gain is not None and gain[0] > 0,
    }


def errors_of(truth: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """Whether each row of probabilities is wrong, or how far off each row's one value is."""
    return np.abs(answers[:, 0] - truth) if truth.dtype.kind == "f" else answers.argmax(axis=1) != truth


def score_sorting(errors: np.ndarray, statuses: np.ndarray, evidence: Evidence) -> Scores:
    """What a user gets, since only fruit that is `ok` is sorted."""
    ok = statuses == "ok"
    reach = evidence[ok].share(errors[ok]) if errors.dtype == bool else evidence[ok].mean(errors[ok])
    return {
        "sorted": float(ok.mean()),
        "sorted_interval": evidence.share(ok),
        "error_when_sure": float(errors[ok].mean()) if ok.any() else 0.0,
        "error_when_sure_interval": reach and [max(0.0, reach[0]), reach[1]],
        **{doubt: float(np.mean(statuses == doubt)) for doubt in DOUBTS},
        **({BLEMISHED: float(np.mean(statuses == BLEMISHED))} if BLEMISHED in statuses.tolist() else {}),
    }


def skill(truth: np.ndarray, answers: np.ndarray) -> float:
    """By how much the answers beat a guess: in mean recall, or in mean error."""
    errors = errors_of(truth, answers)
    if errors.dtype != bool:
        return float(np.abs(truth - np.median(truth)).mean() - errors.mean())
    recall = np.mean([1 - errors[truth == label].mean() for label in np.unique(truth)])
    return float(recall) - _chance(truth, answers.shape[1])


def confusion_matrix(labels: np.ndarray, guesses: np.ndarray, count: int) -> np.ndarray:
    """Rows are the truth."""
    return np.bincount(labels * count + guesses, minlength=count**2).reshape(count, count)


def _chance(labels: np.ndarray, classes: int) -> float:
    """The mean recall of any guess that does not look at the fruit."""
    present = len(np.unique(labels))
    return 1 / (present if present > 1 else classes)


def _least_mean_recall(labels: np.ndarray, right: np.ndarray, evidence: Evidence) -> float:
    """The low end of its interval, from those of the classes, whose errors add in squares."""
    members = [labels == label for label in np.unique(labels)]
    recalls = np.array([right[each].mean() for each in members])
    lows = [evidence[each].share(right[each])[0] for each in members]
    return float(recalls.mean() - np.linalg.norm(recalls - lows) / len(members))


def _against_the_rest(truth: np.ndarray, guessed: np.ndarray, probability: np.ndarray) -> Scores:
    hits, count, guesses = int((truth & guessed).sum()), int(truth.sum()), int(guessed.sum())
    both_kinds = 0 < count < len(truth)
    return {
        "samples": count,
        "precision": hits / max(guesses, 1),
        "recall": hits / max(count, 1),
        "specificity": 1 - (guesses - hits) / max(len(truth) - count, 1),
        "f1": 2 * hits / max(count + guesses, 1),
        "roc_auc": float(metrics.roc_auc_score(truth, probability)) if both_kinds else None,
        "pr_auc": float(metrics.average_precision_score(truth, probability)) if both_kinds else None,
    }


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None
