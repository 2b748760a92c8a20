"""Learning from the labels so far, fast enough to do it afresh for every screen."""

from dataclasses import dataclass

import numpy as np

SHRINKAGE = 0.005  # of the features' variance
FOLDS = 5
MISTAKEN = 1.0  # how much likelier another class must be, in natural logarithms
LEAST_TO_JUDGE, REPEATS, JUDGED = 15, 8, 3000  # labels of each class; shuffles; labels in all
SMALL_GAIN = 0.015


@dataclass(frozen=True)
class Gain:
    """How much more held-out fruit all the labels get right than half of them do."""

    share: float
    error: float  # its standard error

    @property
    def is_spent(self) -> bool:
        return self.share + self.error < SMALL_GAIN

    @property
    def is_clear(self) -> bool:
        return self.share > self.error and not self.is_spent


@dataclass(frozen=True)
class Proposer:
    """Linear discriminants. They need fewer labels than a grader's head does, and no iterations."""

    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def learn(cls, places: np.ndarray, labels: np.ndarray, classes: int) -> "Proposer":
        members = np.eye(classes, dtype=np.float32)[labels]
        counts = members.sum(axis=0)
        means = members.T @ places / counts.clip(1)[:, None]
        scatter = places - means[labels]
        spread = scatter.T @ scatter / max(1, len(places)) + SHRINKAGE * np.eye(places.shape[1])
        weights = np.linalg.solve(spread, means.T)
        # Every class is taken to be as likely, since the labelled fruit are no fair sample of the pile.
        bias = -(means * weights.T).sum(axis=1) / 2
        return cls(weights, np.where(counts > 0, bias, -np.inf))

    def scores(self, places: np.ndarray) -> np.ndarray:
        """Logarithms of each class's odds."""
        return places @ self.weights + self.bias


def most_doubtful_first(scores: np.ndarray) -> np.ndarray:
    """With one class there is no doubt between classes, and the order stays."""
    best = np.sort(scores, axis=1)[:, -2:]
    return np.argsort(best[:, -1] - best[:, 0], kind="stable")


def look_mistaken(places: np.ndarray, labels: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows that the other labels speak against, the worst first, and the class that each looks like."""
    scores = _held_out(places, labels, classes, np.arange(len(labels)))
    own = scores[np.arange(len(labels)), labels]
    judged = np.flatnonzero(np.isfinite(own))  # not so the only fruit of its class
    against = scores[judged].max(axis=1) - own[judged]
    rows = judged[np.argsort(-against, kind="stable")[: np.count_nonzero(against > MISTAKEN)]]
    return rows, scores[rows].argmax(axis=1)


def gain_from_doubling(places: np.ndarray, labels: np.ndarray, classes: int) -> Gain | None:
    """None, with too few labels."""
    if classes < 2 or len(labels) < LEAST_TO_JUDGE * classes:
        return None
    rng, gains = np.random.default_rng(0), []
    for _ in range(min(REPEATS, JUDGED // len(labels) + 1)):
        order = rng.permutation(len(labels))
        whole, half = (_held_out(places, labels, classes, order, every).argmax(axis=1) for every in (1, 2))
        gains.append((whole == labels).astype(int) - (half == labels))
    by_fruit = np.mean(gains, axis=0)
    return Gain(float(by_fruit.mean()), float(by_fruit.std() / np.sqrt(len(labels))))


def _held_out(
    places: np.ndarray, labels: np.ndarray, classes: int, order: np.ndarray, every: int = 1
) -> np.ndarray:
    """Each row's scores from the folds that it is not in, of which `every` so many rows are learnt."""
    order = order[np.argsort(labels[order], kind="stable")]
    folds, scores = np.arange(len(order)) % FOLDS, np.empty((len(labels), classes))
    for fold in range(FOLDS):
        taught, held = order[folds != fold][::every], order[folds == fold]
        scores[held] = Proposer.learn(places[taught], labels[taught], classes).scores(places[held])
    return scores
