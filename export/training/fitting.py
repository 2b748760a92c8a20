"""Fitting a grader, and learning from held-out fruit how far to trust it."""

from dataclasses import dataclass

import numpy as np

from edge.model.card import Thresholds
from edge.progress import progress
from export.graphs.ops import Var
from export.heads.calibration import unsure_threshold
from export.heads.examples import Examples
from export.heads.novelty import UNKNOWN_FROM, Novelty
from export.recipe import Recipe
from export.training.embedding import Embedding
from export.training.tasks import Finish, Predictor, Task


@dataclass(frozen=True)
class Fitted:
    task: Task
    predictor: Predictor
    finish: Finish
    novelty: Novelty
    embedding: Embedding
    thresholds: Thresholds
    held_out: np.ndarray  # each sample's probabilities or value, from the fold that did not see it

    def outputs(self, features: np.ndarray) -> dict[str, np.ndarray]:
        return {
            self.task.output: self.finish.apply(self.predictor.predict(features)),
            "novelty": self.novelty.score(features),
            "embedding": self.embedding.apply(features),
        }

    def graph(self, features: Var) -> dict[str, Var]:
        return {
            self.task.output: self.finish.graph(self.predictor.graph(features)),
            "novelty": self.novelty.graph(features),
            "embedding": self.embedding.graph(features),
        }


def fit(recipe: Recipe, task: Task, examples: Examples, folds: np.ndarray) -> Fitted:
    count = int(folds.max()) + 1
    by_fold = [
        task.fit(recipe, examples.for_fitting[folds != fold], {}).predict(examples.plain[folds == fold])
        for fold in progress(range(count), "Cross-validating folds", count)
    ]
    raw = in_sample_order(by_fold, folds)
    finish = task.finish(raw, examples.labels, examples.groups)
    held_out = finish.apply(raw)
    unsure = unsure_threshold(held_out, examples.labels) if examples.values is None else 0.0
    thresholds = Thresholds(unsure=unsure, unknown=UNKNOWN_FROM)
    predictor = task.fit(recipe, examples, {})
    return Fitted(
        task, predictor, finish, Novelty.fit(examples), Embedding.fit(examples), thresholds, held_out
    )


def in_sample_order(by_fold: list[np.ndarray], folds: np.ndarray) -> np.ndarray:
    return np.concatenate(by_fold)[np.argsort(np.argsort(folds, kind="stable"))]
