"""Making a confidence of 90% mean right nine times in ten, and choosing when to say "unsure"."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from export.graphs.ops import Var, floats, op

FLOOR = 1e-4  # under which a classifier's probabilities say nothing more
WANTED_ERROR = 0.05  # among fruit that is not unsure
MOST_UNSURE = 0.15
LEAST_SURE = 0.5


@dataclass(frozen=True)
class Calibration:
    """Temperature scaling, which never changes which class is best."""

    sharpness: float

    @classmethod
    def fit(cls, held_out: np.ndarray, labels: np.ndarray, fruit: int) -> "Calibration":
        """No mistakes in so many separate `fruit` is not proof of none, so the targets stop short of 1."""
        classes, doubt = held_out.shape[1], 1 / (fruit + 2)
        logs = np.log(held_out + FLOOR)
        targets = np.eye(classes)[labels] * (1 - doubt) + doubt / classes

        def loss(log_sharpness: float) -> float:
            return float(-(targets * log_softmax(logs * np.exp(log_sharpness), axis=1)).sum())

        return cls(float(np.exp(minimize_scalar(loss, bounds=(-5, 4), method="bounded").x)))

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        return softmax(np.log(probabilities + FLOOR) * self.sharpness, axis=-1)

    def graph(self, probabilities: Var) -> Var:
        return op.softmax(
            op.mul(op.log(op.add(probabilities, floats(FLOOR))), floats(self.sharpness)), axis=-1
        )


def unsure_threshold(held_out: np.ndarray, labels: np.ndarray) -> float:
    """The lowest confidence that keeps errors among the rest low, short of doubting too much fruit."""
    order = np.argsort(held_out.max(axis=1))
    confidence, wrong = held_out.max(axis=1)[order], (held_out.argmax(axis=1) != labels)[order]
    error_from = np.cumsum(wrong[::-1])[::-1] / np.arange(len(wrong), 0, -1)
    good_enough = np.flatnonzero(error_from <= WANTED_ERROR)
    doubted = min([*good_enough[:1], int(MOST_UNSURE * len(wrong))])
    return max(LEAST_SURE, float(confidence[doubted]) if doubted else 0.0)
