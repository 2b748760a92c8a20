"""How well a set of grades, or of predicted numbers, matches the truth."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import norm
from sklearn import metrics

Scores = dict[str, Any]

_AVERAGED = ("precision", "recall", "specificity", "f1", "roc_auc", "pr_auc")


def score_grades(
    classes: Sequence[str],
    labels: np.ndarray,
    probabilities: np.ndarray,
    sure_from: float = 0.0,
    groups: np.ndarray | None = None,
    steps: Sequence[int] = (),
) -> Scores:
    """Means over classes weigh alike every class that has samples. `steps` places ordered classes."""
    guesses = probabilities.argmax(axis=1)
    right, sure = guesses == labels, probabilities.max(axis=1) >= sure_from
    confusion = confusion_matrix(labels, guesses, len(classes))
    by_class = {
        name: _against_the_rest(labels == label, guesses == label, probabilities[:, label])
        for label, name in enumerate(classes)
    }
    present = [each for each in by_class.values() if each["samples"]]
    errors = probabilities - (labels[:, None] == np.arange(len(classes)))
    varied = len(present) > 1
    scores = {
        "samples": len(labels),
        "accuracy": float(right.mean()),
        "interval": interval(right, groups),
        **{name: _mean([each[name] for each in present]) for name in _AVERAGED},
        "kappa": float(metrics.cohen_kappa_score(labels, guesses)) if varied else None,
        "mcc": float(metrics.matthews_corrcoef(labels, guesses)) if varied else None,
        "mae": float(np.abs(errors).mean()),
        "rmse": float(np.sqrt((errors**2).mean())),
        "unsure": float(np.mean(~sure)),
        "error_when_sure": float(np.mean(~right[sure])) if sure.any() else 0.0,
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


def score_values(truth: np.ndarray, predicted: np.ndarray) -> Scores:
    """All in the target's own units, but for `r2`."""
    errors, deviation = predicted - truth, float(truth.std())
    rmse = float(np.sqrt(np.mean(errors**2)))
    return {
        "samples": len(truth),
        "mae": float(np.abs(errors).mean()),
        "rmse": rmse,
        "bias": float(errors.mean()),
        "within": float(np.quantile(np.abs(errors), 0.95)),  # 95% of errors are no larger
        "deviation": deviation,  # the RMSE of always answering with the mean
        "r2": 1 - (rmse / deviation) ** 2 if deviation else None,
    }


def confusion_matrix(labels: np.ndarray, guesses: np.ndarray, count: int) -> np.ndarray:
    """Rows are the truth."""
    return np.bincount(labels * count + guesses, minlength=count**2).reshape(count, count)


def interval(right: np.ndarray, groups: np.ndarray | None = None) -> list[float]:
    """Wilson's 95% interval for an accuracy. Ten views of one fruit are worth less than ten fruit."""
    share, count = float(right.mean()), float(len(right))
    if groups is not None:
        spread = float((np.bincount(groups, right - share) ** 2).sum()) / count**2
        separate = len(np.unique(groups))
        count = float(np.clip(share * (1 - share) / spread, separate, count)) if spread else separate
    z = float(norm.ppf(0.975))
    centre = share + z**2 / (2 * count)
    reach = z * (share * (1 - share) / count + z**2 / (4 * count**2)) ** 0.5
    return [max(0.0, (centre - reach) / (1 + z**2 / count)), min(1.0, (centre + reach) / (1 + z**2 / count))]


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
