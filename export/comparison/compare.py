"""From data and candidates to a ranking."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from platform import python_version

import numpy as np

from edge.errors import FileError, RipelineError
from edge.model.runtime import Runtime
from edge.progress import console, progress
from export.comparison.candidates import Candidate, Choices, combine, distinct
from export.comparison.features import FeatureBank
from export.comparison.papers import PAPERS, Paper
from export.comparison.validation import Validation
from export.datasets.dataset import Dataset
from export.datasets.folds import FOLDS, assign_folds
from export.graphs.model_file import build
from export.heads.classifiers import CLASSIFIERS
from export.scores import Scores
from export.training.extractor import Extractor
from export.training.fitting import Fitted
from export.training.measured import Measured, choices, recipe_for, score, without_pictures
from export.training.parity import inputs_of
from export.training.tasks import Predictor, task_of
from export.training.workers import Workers

TIMED_RUNS = 15
LIBRARIES = ("ripeline", "numpy", "scipy", "scikit-learn", "onnxruntime", "opencv-python-headless", "pillow")


@dataclass(frozen=True)
class Plan:
    folds: int = FOLDS
    seed: int = 0  # of the folds
    rank_by: str = "accuracy"  # or "f1"; a numeric target is ranked by "rmse"


@dataclass(frozen=True)
class Entry:
    candidate: Candidate
    held_out: np.ndarray
    score: float
    spread: float  # its standard deviation over the folds
    milliseconds: float  # from one crop to its answer, on one thread
    kilobytes: float  # of the features and the classifier, as a graph
    heads: list[Scores]  # what they chose, when fitted on everything
    folds_won: int


@dataclass(frozen=True)
class Comparison:
    dataset: Dataset
    plan: Plan
    bank: FeatureBank
    folds: np.ndarray
    ranking: list[Entry]
    winner_held_out: np.ndarray  # each from the candidate that won without its fold
    scores: Scores  # of those

    @property
    def versions(self) -> dict[str, str]:
        return {"python": python_version()} | {name: version(name) for name in LIBRARIES}

    def winner(self, name: str) -> tuple[Measured, Fitted, Scores]:
        """To be written as a model, whose card and report give the score that did not choose it."""
        winner = self.ranking[0].candidate
        extractor, examples = self.bank.extractor(winner.recipe), self.bank.examples(winner.recipe)
        measured = Measured(self.bank.extracted, name, winner.recipe, extractor, examples)
        fitted = measured.fit(self.folds)
        remarks = {"chosen_from": len(self.ranking)} if self.ranking[1:] else {}
        return measured, replace(fitted, held_out=self.winner_held_out), remarks


def candidates_for(
    dataset: Dataset, recipes: Sequence[str], asked: Choices, paper: Paper | None
) -> list[Candidate]:
    """Asked for nothing: every shipped recipe on photos, and every classifier on a table."""
    if paper:
        found = paper.candidates()
    else:
        if not recipes and not asked and dataset.photos:
            recipes = ["default", "handcrafted", *(each.recipe for each in PAPERS.values())]
        bases = [Candidate(*recipe_for(dataset, name)) for name in recipes or ["default"]]
        if not recipes and dataset.photos and (asked.features or asked.regions):
            bases = [Candidate(*recipe_for(dataset, "plain"))]
        if not recipes and not asked:
            able = [name for name, each in CLASSIFIERS.items() if each.regresses or dataset.classes]
            asked = Choices(classifiers=[name for name in able if name != "pls" or not dataset.classes])
        found = combine(bases, asked)
    if dataset.photos:
        return distinct(found)
    if asked.features or asked.regions:
        raise FileError(dataset.sources[0], "a table has no pictures; leave out --feature and --region")
    return distinct([replace(each, recipe=without_pictures(each.recipe)) for each in found])


def compare(
    dataset: Dataset,
    candidates: Sequence[Candidate],
    plan: Plan,
    workers: Workers,
    weights: Path | None = None,
) -> Comparison:
    plan = plan if dataset.classes else replace(plan, rank_by="rmse")
    bank = FeatureBank(dataset, [each.recipe for each in candidates], weights, workers)
    dataset, grouping = bank.extracted.dataset, bank.extracted.grouping
    examples = next(iter(bank.computed.values()))
    classes = int(examples.labels.max()) + 1
    candidates = distinct(
        [each.within(len(bank.extractor(each.recipe).names), classes) for each in candidates]
    )
    recipes = [each.recipe for each in candidates]
    folds = assign_folds(examples.labels, examples.groups, plan.folds, plan.seed)
    if folds.max() < 2:
        raise FileError(dataset.sources[0], "it has too few separate fruit to choose and then test; add more")
    validation = Validation(task_of(dataset), examples, folds, plan.rank_by)

    tried = list(zip(candidates, validation.run(recipes, bank, workers), strict=True))
    failures = list(dict.fromkeys(trial.failure for _, trial in tried if trial.failure))
    tried = [(candidate, trial) for candidate, trial in tried if not trial.failure]
    if not tried:
        raise RipelineError(failures[0])
    for failure in failures:
        dataset.notes.append(f"Some candidates were left out: {failure}.")
        console.print(dataset.notes[-1])

    honest, winners = validation.winner_held_out([trial for _, trial in tried])
    entries = []
    for index, (candidate, trial) in enumerate(progress(tried, "Timing models", len(tried))):
        assert trial.predictor is not None
        held_out = validation.held_out(trial)
        by_fold = [validation.score(held_out[folds == fold], folds == fold) for fold in np.unique(folds)]
        entries.append(
            Entry(
                candidate,
                held_out,
                validation.score(held_out),
                float(np.std(by_fold, ddof=1)),
                *_cost(dataset, bank.extractor(candidate.recipe), trial.predictor),
                choices(dataset, trial.predictor),
                winners.count(index),
            )
        )
    entries.sort(key=lambda entry: validation.merit(entry.held_out), reverse=True)
    return Comparison(dataset, plan, bank, folds, entries, honest, score(dataset, grouping, honest))


def _cost(dataset: Dataset, extractor: Extractor, predictor: Predictor) -> tuple[float, float]:
    graph = build(extractor.inputs, {"answer": predictor.graph(extractor.features)}).SerializeToString()
    runtime, inputs, seconds = Runtime(graph), inputs_of(dataset.samples[0], extractor.rule), []
    for _ in range(TIMED_RUNS):
        start = time.perf_counter()
        runtime.run(**inputs)
        seconds.append(time.perf_counter() - start)
    return 1000 * min(seconds), len(graph) / 1000
