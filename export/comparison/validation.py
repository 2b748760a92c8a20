"""Nested cross-validation: a ranking of the candidates, and an honest score for taking the winner.

The best of many noisy scores is too high. So for each fold the winner is chosen again without that fold, by
cross-validation among the others, and only then tested on it. A fit that leaves out folds A and B serves both
the choice for A and the choice for B, which halves the work.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, groupby

import numpy as np

from edge.errors import RipelineError
from edge.progress import progress
from export.comparison.features import FeatureBank, features_key
from export.heads.examples import Examples
from export.recipe import Recipe
from export.scores import confusion_matrix
from export.training.tasks import Predictor, Reuse, Task
from export.training.workers import Workers

LeftOut = tuple[int, ...]

RECIPES_A_JOB = 32


@dataclass
class Trial:
    """One recipe's raw answers, by the folds that were left out of its training."""

    raw: dict[LeftOut, np.ndarray] = field(default_factory=dict)  # for the samples of those folds
    predictor: Predictor | None = None  # fitted on everything
    failure: str | None = None


@dataclass(frozen=True)
class Validation:
    task: Task
    examples: Examples  # for their labels and groups
    folds: np.ndarray
    measure: str

    def run(self, recipes: Sequence[Recipe], bank: FeatureBank, workers: Workers) -> list[Trial]:
        numbers = range(int(self.folds.max()) + 1)
        splits: list[LeftOut] = [
            (),
            *combinations(numbers, 1),
            *(combinations(numbers, 2) if recipes[1:] else ()),
        ]
        by_features = sorted(range(len(recipes)), key=lambda index: features_key(recipes[index]))
        batches = [
            alike[start : start + RECIPES_A_JOB]
            for alike in (list(each) for _, each in groupby(by_features, lambda i: features_key(recipes[i])))
            for start in range(0, len(alike), RECIPES_A_JOB)
        ]
        jobs = (
            (self.task, [recipes[index] for index in batch], shared, np.isin(self.folds, left_out))
            for batch in batches
            for shared in [workers.share(bank.examples(recipes[batch[0]]).for_fitting)]
            for left_out in splits
        )
        trials = [Trial() for _ in recipes]
        plan = [(batch, left_out) for batch in batches for left_out in splits]
        results = progress(workers.fit(_try, jobs), f"Fitting {len(recipes)} recipes, in batches", len(plan))
        for (batch, left_out), outcomes in zip(plan, results, strict=True):
            for trial, outcome in zip((trials[index] for index in batch), outcomes, strict=True):
                if isinstance(outcome, str):
                    trial.failure = outcome
                elif isinstance(outcome, Predictor):
                    trial.predictor = outcome
                else:
                    trial.raw[left_out] = outcome
        return trials

    def held_out(self, trial: Trial) -> np.ndarray:
        """Each sample's probabilities or value, from the fold that did not see it."""
        raw = self._gathered(trial, without=())
        return self.task.finish(raw, self.examples.labels, self.examples.groups).apply(raw)

    def winner_held_out(self, trials: Sequence[Trial]) -> tuple[np.ndarray, list[int]]:
        """The same, from the trial that won without each sample's fold; and those winners."""
        answers = self.held_out(trials[0])
        if len(trials) == 1:
            return answers, [0]
        winners = []
        for fold in range(int(self.folds.max()) + 1):
            others = self.folds != fold
            labels, groups = self.examples.labels[others], self.examples.groups[others]
            inner = (self._gathered(trial, without=(fold,)) for trial in trials)
            finishes, merits = [], []
            for raw in inner:
                finishes.append(self.task.finish(raw, labels, groups))
                merits.append(self.merit(finishes[-1].apply(raw), others))
            winners.append(merits.index(max(merits)))
            answers[~others] = finishes[winners[-1]].apply(trials[winners[-1]].raw[fold,])
        return answers, winners

    def score(self, answers: np.ndarray, among: np.ndarray | slice = slice(None)) -> float:
        """`answers` are for the samples `among` all."""
        truth = self.examples.truth[among]
        if self.measure == "rmse":
            return float(np.sqrt(np.mean((answers[:, 0] - truth) ** 2)))
        if self.measure == "accuracy":
            return float(np.mean(answers.argmax(axis=1) == truth))
        counts = confusion_matrix(truth, answers.argmax(axis=1), answers.shape[1])
        present = counts.sum(axis=1) > 0
        return float(
            np.mean(2 * counts.diagonal()[present] / (counts.sum(axis=0) + counts.sum(axis=1))[present])
        )

    def merit(self, answers: np.ndarray, among: np.ndarray | slice = slice(None)) -> tuple[float, float]:
        """Higher is better. Small sets are full of ties, which go to the truer probabilities."""
        if self.measure == "rmse":
            return -self.score(answers, among), 0.0
        truth = self.examples.labels[among, None] == np.arange(answers.shape[1])
        return self.score(answers, among), -round(float(np.mean((answers - truth) ** 2)), 6)

    def _gathered(self, trial: Trial, without: LeftOut) -> np.ndarray:
        """Cross-validated raw answers for all samples but those `without`, which no fit here saw either."""
        raw = np.zeros((len(self.folds), trial.raw[0,].shape[1]))
        for fold in set(self.folds.tolist()) - set(without):
            left_out = tuple(sorted((fold, *without)))
            raw[self.folds == fold] = trial.raw[left_out][self.folds[np.isin(self.folds, left_out)] == fold]
        return raw[~np.isin(self.folds, without)]


def _try(
    task: Task, recipes: list[Recipe], examples: Examples, held: np.ndarray
) -> list[np.ndarray | Predictor | str]:
    """Each recipe's raw answers for `held`, or its predictor if none are, or why it cannot be fitted."""
    training, reuse = examples[~held], Reuse()

    def attempt(recipe: Recipe) -> np.ndarray | Predictor | str:
        try:
            predictor = task.fit(recipe, training, reuse)
        except RipelineError as error:
            return str(error)
        return predictor.predict(examples.plain[held]).astype(np.float32) if held.any() else predictor

    return [attempt(recipe) for recipe in recipes]
