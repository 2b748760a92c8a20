"""Choosing a classifier's settings from its grid, by grouped folds within the training rows."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from export.datasets.folds import assign_folds
from export.heads.classifiers import CLASSIFIERS
from export.heads.learner import Targets
from export.steps import Step

FOLDS = 3
MOST_ROWS = 1500  # a larger set is searched on a sample: kernels and distances grow with the square


@dataclass(frozen=True)
class Taught:
    """Samples to learn from, after the reducers."""

    features: np.ndarray  # samples x views x patches x columns
    labels: np.ndarray  # for a numeric target, bands of its values
    values: np.ndarray | None  # standardised
    groups: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> "Taught":
        values = None if self.values is None else self.values[chosen]
        return Taught(self.features[chosen], self.labels[chosen], values, self.groups[chosen])

    def rows_and_targets(self) -> tuple[np.ndarray, Targets]:
        _, views, patches, width = self.features.shape
        rows = self.features.reshape(-1, width)
        if self.values is not None:
            return rows, Targets(np.repeat(self.values, views * patches))
        classes, indices = np.unique(self.labels, return_inverse=True)
        return rows, Targets(np.repeat(indices, views * patches), len(classes))


def candidates(step: Step, numeric: bool) -> list[dict[str, Any]]:
    """Every distinct combination of the step's settings, in the order written."""
    learner = CLASSIFIERS[step.name]
    grid = learner.grid_with(step.settings)
    distinct = {}
    for values in product(*grid.values()):
        settings = dict(zip(grid, values, strict=True))
        unused = learner(**settings).unused(numeric)
        settings = {key: value for key, value in settings.items() if key not in unused}
        distinct[repr(settings)] = settings
    return list(distinct.values())


def best_settings(step: Step, taught: Taught) -> dict[str, Any]:
    """Fewest mistakes wins, and then least squared error, since small sets are full of ties."""
    learner, tried = CLASSIFIERS[step.name], candidates(step, taught.values is not None)
    if len(tried) == 1:
        return tried[0]
    taught = _sampled(taught)
    folds = assign_folds(taught.labels, taught.groups, FOLDS)
    mistakes, squared = np.zeros((2, len(tried)))
    for fold in np.unique(folds):
        training, held = taught[folds != fold], taught[folds == fold]
        classes = np.unique(training.labels)
        if len(classes) < (2 if held.values is None else 1) or len(training.labels) < 2:
            continue
        truth = held.labels[:, None] == classes if held.values is None else held.values[:, None]
        plain = held.features[:, 0]
        answers = learner.sweep(
            [learner(**settings) for settings in tried],
            *training.rows_and_targets(),
            plain.reshape(-1, plain.shape[-1]),
        )
        for index, by_row in enumerate(answers):
            answer = by_row.reshape(*plain.shape[:2], -1).mean(axis=1)
            squared[index] += ((answer - truth) ** 2).sum()
            if held.values is None:
                mistakes[index] += (classes[answer.argmax(axis=1)] != held.labels).sum()
    return tried[np.lexsort((squared, mistakes))[0]]


def _sampled(taught: Taught) -> Taught:
    """Copies go first, and then samples. Each class keeps its share, and a rare one keeps a few."""
    samples, views, patches, _ = taught.features.shape
    views = int(np.clip(MOST_ROWS // (samples * patches), 1, views))
    share, rng = MOST_ROWS / (samples * patches), np.random.default_rng(0)
    members = [rng.permutation(np.flatnonzero(taught.labels == each)) for each in np.unique(taught.labels)]
    kept = np.sort(np.concatenate([each[: max(FOLDS, round(len(each) * share))] for each in members]))
    return Taught(taught.features[:, :views], taught.labels, taught.values, taught.groups)[kept]
