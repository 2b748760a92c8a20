"""How well a set of grades matches the truth."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support


def score_grades(
    classes: Sequence[str], labels: np.ndarray, probabilities: np.ndarray, sure_from: float
) -> dict[str, Any]:
    guesses, numbers = probabilities.argmax(axis=1), list(range(len(classes)))
    sure = probabilities.max(axis=1) >= sure_from
    measures = precision_recall_fscore_support(labels, guesses, labels=numbers, zero_division=0)
    return {
        "samples": len(labels),
        "accuracy": float(np.mean(guesses == labels)),
        "unsure": float(np.mean(~sure)),
        "error_when_sure": float(np.mean(guesses[sure] != labels[sure])) if sure.any() else 0.0,
        "by_class": {
            name: {
                "precision": float(precision),
                "recall": float(recall),
                "f1": float(f1),
                "samples": int(count),
            }
            for name, precision, recall, f1, count in zip(classes, *measures, strict=True)
        },
        "confusion": confusion_matrix(labels, guesses, labels=numbers).tolist(),
    }
