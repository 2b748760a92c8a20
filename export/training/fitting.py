"""Fitting a grader, and learning from held-out fruit how far to trust it."""

from dataclasses import dataclass, replace

import numpy as np

from edge.model.card import Thresholds
from edge.model.decision import status_of
from edge.progress import progress
from export.datasets.folds import assign_folds
from export.graphs.ops import Var
from export.heads.calibration import unsure_threshold
from export.heads.examples import Examples
from export.heads.novelty import UNKNOWN_FROM, Novelty
from export.recipe import Recipe
from export.training.embedding import Embedding
from export.training.tasks import Finish, Predictor, Reuse, Task

MOST_FOR_A_CHECK = 2000


@dataclass(frozen=True)
class Fitted:
    task: Task
    predictor: Predictor
    finish: Finish
    novelty: Novelty
    embedding: Embedding
    thresholds: Thresholds
    held_out: np.ndarray  # each sample's probabilities or value, from the fold that did not see it
    statuses: np.ndarray  # that the written model would give each sample, if it were new
    without_look_alikes: np.ndarray | None  # as `held_out`, from folds that saw nothing much like it either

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


def fit(
    recipe: Recipe, task: Task, examples: Examples, folds: np.ndarray, look_alikes: np.ndarray | None = None
) -> Fitted:
    """Answers are scored from folds that each search their own grid, so that its luck does not count.

    Other settings give outputs on another scale, so confidence is learnt from folds with the final ones.
    """
    predictor, novelty = task.fit(recipe, examples, {}), Novelty.fit(examples)
    count, searched, settled = int(folds.max()) + 1, [], []
    for fold in progress(range(count), "Cross-validating folds", count):
        training, held, reuse = examples.for_fitting[folds != fold], examples.plain[folds == fold], Reuse()
        own = task.fit(recipe, training, reuse)
        searched.append(own.predict(held))
        same = own.chosen == predictor.chosen
        settled.append(searched[-1] if same else task.fit(recipe, training, reuse, predictor).predict(held))
    nested, raw = (in_sample_order(each, folds) for each in (searched, settled))
    held_out = task.finish(nested, examples.labels, examples.groups).apply(nested)

    finish = task.finish(raw, examples.labels, examples.groups)
    sureness, unsure = np.ones(len(raw)), 0.0
    if examples.values is None:
        probabilities = finish.apply(raw)
        sureness, unsure = probabilities.max(axis=1), unsure_threshold(probabilities, examples.labels)
    thresholds = Thresholds(unsure=unsure, unknown=UNKNOWN_FROM)
    spoilt = np.zeros(len(raw), bool) if examples.spoilt is None else examples.spoilt
    statuses = [
        status_of(*each, thresholds)
        for each in zip(sureness, novelty.held_out(examples), spoilt, strict=True)
    ]
    apart = None
    if look_alikes is not None:
        apart = finish.apply(_held_apart(recipe, task, examples, look_alikes, predictor))
    embedding = Embedding.fit(examples)
    return Fitted(
        task, predictor, finish, novelty, embedding, thresholds, held_out, np.array(statuses), apart
    )


def _held_apart(
    recipe: Recipe, task: Task, examples: Examples, sets: np.ndarray, like: Predictor
) -> np.ndarray:
    """Only a rough check, so it learns from no varied copies, and from a sample of a large set."""
    folds = assign_folds(examples.labels, sets)
    plain, count = replace(examples.for_fitting, features=examples.features[:, :1]), int(folds.max()) + 1
    drawn = np.random.default_rng(0).permutation(len(folds)) < MOST_FOR_A_CHECK
    by_fold = [
        task.fit(recipe, plain[drawn & (folds != fold)], {}, like).predict(examples.plain[folds == fold])
        for fold in progress(range(count), "Holding out look-alikes together", count)
    ]
    return in_sample_order(by_fold, folds)


def in_sample_order(by_fold: list[np.ndarray], folds: np.ndarray) -> np.ndarray:
    return np.concatenate(by_fold)[np.argsort(np.argsort(folds, kind="stable"))]
