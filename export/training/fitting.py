"""Fitting a grader, and learning from held-out fruit how far to trust it."""

from dataclasses import dataclass

import numpy as np

from edge.model.card import Thresholds
from edge.progress import progress
from export.datasets.folds import assign_folds
from export.graphs.ops import Var
from export.heads.calibration import Calibration, unsure_threshold
from export.heads.head import Head
from export.heads.novelty import Novelty, unknown_threshold
from export.recipe import Recipe
from export.training.examples import Examples


@dataclass(frozen=True)
class Fitted:
    head: Head
    calibration: Calibration
    novelty: Novelty
    thresholds: Thresholds
    held_out: np.ndarray  # each sample's calibrated probabilities, from the fold that did not see it

    def outputs(self, features: np.ndarray) -> dict[str, np.ndarray]:
        probabilities = self.calibration.apply(self.head.probabilities(features))
        return {"probabilities": probabilities, "novelty": self.novelty.score(features)}

    def graph(self, features: Var) -> dict[str, Var]:
        probabilities = self.calibration.graph(self.head.graph(features))
        return {"probabilities": probabilities, "novelty": self.novelty.graph(features)}


def fit(recipe: Recipe, examples: Examples) -> Fitted:
    labels, folds = examples.labels, assign_folds(examples.labels, examples.groups)
    seen = np.concatenate([examples.features[:, :1], examples.degraded], axis=1)
    raw, novelty = np.zeros((*seen.shape[:2], labels.max() + 1)), np.zeros(seen.shape[:2])
    for fold in progress(np.unique(folds), "Cross-validating folds", len(np.unique(folds))):
        held, training = np.flatnonzero(folds == fold), examples[folds != fold]
        taught = np.unique(training.labels)
        raw[np.ix_(held, np.arange(seen.shape[1]), taught)] = Head.fit(recipe, training).probabilities(
            seen[held]
        )
        novelty[held] = Novelty.fit(training).score(seen[held])

    calibration = Calibration.fit(raw[:, 0], labels, fruit=len(np.unique(examples.groups)))
    held_out = calibration.apply(raw[:, 0])
    thresholds = Thresholds(unsure=unsure_threshold(held_out, labels), unknown=unknown_threshold(novelty))
    return Fitted(Head.fit(recipe, examples), calibration, Novelty.fit(examples), thresholds, held_out)
