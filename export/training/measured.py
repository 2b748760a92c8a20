"""Data as one recipe sees it, and the card of the model that is fitted to it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from edge.model.card import Card
from edge.progress import console
from export.datasets.dataset import Dataset, variety_of
from export.datasets.groups import Grouping
from export.heads.examples import Examples
from export.recipe import Recipe, read_recipe
from export.scores import Scores, score_grades, score_values
from export.training import history
from export.training.cutting import choose_crop_rule, worst_picture
from export.training.extraction import extract
from export.training.extractor import Extractor
from export.training.fitting import Fitted
from export.training.tasks import Predictor

CALIBRATED = "_calibrated"  # how `ripeline capture` ends the name of a photo whose colour it corrected


@dataclass(frozen=True)
class Measured:
    dataset: Dataset
    recipe_name: str
    recipe: Recipe
    extractor: Extractor
    examples: Examples
    grouping: Grouping


def measure(dataset: Dataset, recipe_name: str, weights: Path | None = None) -> Measured:
    recipe_name, recipe = recipe_for(dataset, recipe_name)
    rule = choose_crop_rule(recipe, dataset.samples) if recipe.takes_picture else None
    extractor = Extractor(recipe, rule, weights, sensors=dataset.sensors)
    [examples], grouping = extract(dataset, [(extractor, recipe.copies)])
    return Measured(dataset, recipe_name, recipe, extractor, examples, grouping)


def recipe_for(dataset: Dataset, name: str) -> tuple[str, Recipe]:
    """A table has a default of its own, and takes only the reducers and classifier of any other recipe."""
    name = "table" if name == "default" and not dataset.photos else name
    recipe = read_recipe(name)
    return Path(name).stem, recipe if dataset.photos else without_pictures(recipe)


def without_pictures(recipe: Recipe) -> Recipe:
    return recipe.but(features=["sensors"], region="whole", copies=0)


def score(dataset: Dataset, grouping: Grouping, held_out: np.ndarray, sure_from: float = 0.0) -> Scores:
    if dataset.classes:
        scores = score_grades(
            dataset.classes, dataset.labels, held_out, sure_from, grouping.groups, dataset.steps
        )
    else:
        scores = {"target": dataset.target, **score_values(dataset.labels, held_out[:, 0])}
    return scores | {
        "of": dataset.noun,
        "groups": len(np.unique(grouping.groups)),
        "grouped_by": grouping.method,
        "same_fruit": grouping.same_fruit,
    }


def card_of(measured: Measured, fitted: Fitted, remarks: Scores) -> Card:
    dataset, rule = measured.dataset, measured.extractor.rule
    of_photos: dict[str, Any] = {}
    if rule:
        of_photos = {
            "worst_picture": worst_picture(dataset.samples, rule),
            "colour_calibrated": _calibrated(dataset),
        }
    return Card(
        task="classify" if dataset.classes else "regress",
        classes=dataset.classes,
        ordered=bool(dataset.steps),
        positions=[step / max(dataset.steps) for step in dataset.steps],
        target=dataset.target,
        crop=rule,
        sensors=dataset.sensors,
        thresholds=fitted.thresholds,
        recipe={
            "name": measured.recipe_name,
            **measured.recipe.model_dump(),
            "heads": choices(dataset, fitted.predictor),
        },
        scores=score(dataset, measured.grouping, fitted.held_out, fitted.thresholds.unsure) | remarks,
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
