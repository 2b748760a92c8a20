"""Data as one recipe sees it, and the card of the model that is fitted to it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from edge.model.card import WITH_DAMAGE, Card
from edge.progress import console
from export.datasets.corrections import CALIBRATED
from export.datasets.dataset import Dataset, variety_of
from export.datasets.folds import assign_folds
from export.datasets.groups import Grouping
from export.heads.examples import Examples
from export.intervals import Evidence
from export.recipe import Recipe, read_recipe
from export.scores import Scores, errors_of, score_grades, score_sorting, score_values, skill
from export.training import history
from export.training.cutting import choose_crop_rule
from export.training.extraction import Extracted, extract
from export.training.extractor import Extractor
from export.training.fitting import Fitted, fit
from export.training.inheritance import recorded
from export.training.tasks import Predictor, task_of


@dataclass(frozen=True)
class Measured:
    extracted: Extracted
    recipe_name: str
    recipe: Recipe
    extractor: Extractor
    examples: Examples

    @property
    def dataset(self) -> Dataset:
        return self.extracted.dataset

    def fit(self, folds: np.ndarray | None = None) -> Fitted:
        examples, look_alikes = self.examples, self.extracted.grouping.look_alikes
        folds = assign_folds(examples.labels, examples.groups) if folds is None else folds
        return fit(self.recipe, task_of(self.dataset), examples, folds, look_alikes)


def measure(dataset: Dataset, recipe_name: str, recipe: Recipe, weights: Path | None = None) -> Measured:
    rule = choose_crop_rule(recipe, dataset.samples) if recipe.takes_picture else None
    extractor = Extractor(recipe, rule, weights, sensors=dataset.sensors)
    extracted = extract(dataset, [(extractor, recipe.copies)])
    return Measured(extracted, recipe_name, recipe, extractor, extracted.examples[0])


def recipe_for(dataset: Dataset, name: str) -> tuple[str, Recipe]:
    """A table has a default of its own, and takes only the reducers and classifier of any other recipe."""
    name = "table" if name == "default" and not dataset.photos else name
    recipe = read_recipe(name)
    return Path(name).stem, recipe if dataset.photos else without_pictures(recipe)


def without_pictures(recipe: Recipe) -> Recipe:
    return recipe.but(features=["sensors"], region="whole", copies=0)


def score(dataset: Dataset, grouping: Grouping, held_out: np.ndarray) -> Scores:
    evidence = Evidence(grouping.groups, cross_validated=True)
    if dataset.classes:
        scores = score_grades(dataset.classes, dataset.labels, held_out, evidence, dataset.steps)
    else:
        scores = {"target": dataset.target, **score_values(dataset.labels, held_out[:, 0], evidence)}
    return scores | {
        "of": dataset.noun,
        "groups": len(np.unique(grouping.groups)),
        "grouped_by": grouping.method,
        "groups_guessed": grouping.guessed,
        "same_fruit": grouping.same_fruit,
    }


def _scores_of(dataset: Dataset, grouping: Grouping, fitted: Fitted) -> Scores:
    """If most of the score goes with the look-alikes, its intervals stretch to what is left without them."""
    truth, apart = dataset.labels, fitted.without_look_alikes
    scores = score(dataset, grouping, fitted.held_out) | score_sorting(
        errors_of(truth, fitted.held_out), fitted.statuses, Evidence(grouping.groups, cross_validated=True)
    )
    if apart is None or grouping.look_alikes is None or not scores["beats_guessing"]:
        return scores
    if skill(truth, apart) >= skill(truth, fitted.held_out) / 2:
        return scores
    errors, evidence = errors_of(truth, apart), Evidence(grouping.look_alikes, cross_validated=True)
    worse = score_sorting(errors, fitted.statuses, evidence)
    worse |= {"interval": evidence.share(~errors)} if dataset.classes else {}
    for name in ("interval", "error_when_sure_interval"):
        if worse.get(name):
            scores[name] = [min(scores[name][0], worse[name][0]), max(scores[name][1], worse[name][1])]
    return scores | {"error_without_look_alikes": float(errors.mean())}


def card_of(measured: Measured, fitted: Fitted, model: Path) -> Card:
    dataset, rule = measured.dataset, measured.extractor.rule
    of_photos: dict[str, Any] = {}
    if rule:
        of_photos = {
            "worst_picture": measured.extracted.worst_pictures[rule],
            "colour_calibrated": _calibrated(dataset),
        }
    return Card(
        format=WITH_DAMAGE if dataset.layout.blemishes or dataset.layout.defects else 1,
        task="classify" if dataset.classes else "regress",
        classes=dataset.classes,
        ordered=bool(dataset.steps),
        positions=[step / max(dataset.steps) for step in dataset.steps],
        defects=list(dataset.layout.defects),
        target=dataset.target,
        crop=rule,
        sensors=dataset.sensors,
        thresholds=fitted.thresholds,
        recipe={
            "name": measured.recipe_name,
            **measured.recipe.model_dump(),
            "heads": choices(dataset, fitted.predictor),
            "options": recorded(dataset.layout, model),
        },
        scores=_scores_of(dataset, measured.extracted.grouping, fitted),
        trained_on=history.pack(dataset, fitted.held_out),
        **of_photos,
    )


def choices(dataset: Dataset, predictor: Predictor) -> list[dict[str, Any]]:
    """The settings that each head's grid picked, and the features that its selector kept."""
    jobs = ["Variety", *dict.fromkeys(map(variety_of, dataset.classes))] if dataset.layout.cascade else [""]
    return [
        {"job": job, "chosen": stage.head.chosen, "selected": stage.head.reduction.selected}
        for job, stage in zip(jobs, predictor.stages, strict=True)
        if stage.head
    ]


def _calibrated(dataset: Dataset) -> bool:
    corrected = sum(photo.stem.endswith(CALIBRATED) for photo in dataset.photos)
    if 0 < corrected < len(dataset.samples):
        console.print(
            f"Only {corrected} of {len(dataset.samples)} photos had their colour corrected, "
            "so a station will not correct colour for this model."
        )
    return corrected == len(dataset.samples)
