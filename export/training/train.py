"""From folders of photos, or a table, to a model file and its report."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from edge.errors import FileError
from edge.files import write_whole
from edge.model.card import Card
from edge.model.similar import index_path, packed_index
from edge.progress import console
from export.datasets.dataset import Dataset, Layout, variety_of
from export.datasets.folds import assign_folds
from export.datasets.groups import Grouping
from export.datasets.reading import Data, read_training_data
from export.features.extractor import Extractor
from export.graphs.model_file import build, sealed
from export.recipe import Recipe, read_recipe
from export.reports.training import training_report
from export.scores import Scores, score_grades, score_values
from export.training import history
from export.training.against import OldModel
from export.training.cutting import choose_crop_rule, worst_picture
from export.training.examples import Examples
from export.training.extraction import extract
from export.training.fitting import Fitted, fit
from export.training.parity import check_parity
from export.training.tasks import Predictor, task_of

CALIBRATED = "_calibrated"  # how `ripeline capture` ends the name of a photo whose colour it corrected


@dataclass(frozen=True)
class Trained:
    card: Card
    model: Path
    report: Path


@dataclass(frozen=True)
class Measured:
    """Data as one recipe sees it."""

    dataset: Dataset
    recipe_name: str
    recipe: Recipe
    extractor: Extractor
    examples: Examples
    grouping: Grouping


def train(
    data: Data,
    model: Path,
    recipe_name: str = "default",
    layout: Layout | None = None,
    weights: Path | None = None,
    against: Path | None = None,
) -> Trained:
    check_output(model)
    read_recipe(recipe_name)  # a mistake in it should not wait for the photos to be read
    dataset = read_training_data(data, layout or Layout())
    old = OldModel(against, dataset) if against else None
    measured = measure(dataset, recipe_name, weights)
    examples = measured.examples
    fitted = fit(measured.recipe, task_of(dataset), examples, assign_folds(examples.labels, examples.groups))
    remarks = {"against": old.compared(fitted.held_out, examples.groups)} if old else {}
    return write_model(model, measured, fitted, remarks)


def measure(dataset: Dataset, recipe_name: str, weights: Path | None = None) -> Measured:
    recipe_name, recipe = recipe_for(dataset, recipe_name)
    rule = choose_crop_rule(recipe, dataset.photos) if recipe.takes_picture else None
    extractor = Extractor(recipe, rule, weights, sensors=dataset.sensors)
    [examples], grouping = extract(dataset, [(extractor, recipe.copies)])
    return Measured(dataset, recipe_name, recipe, extractor, examples, grouping)


def check_output(path: Path, suffix: str = ".onnx") -> None:
    """Before any long work."""
    if path.suffix.lower() != suffix or path.is_dir():
        raise FileError(path, f"this must be a file whose name ends in {suffix}; give one that does")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise FileError(path, f"nothing can be written in {folder}; give another place")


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


def write_model(model: Path, measured: Measured, fitted: Fitted, remarks: Scores) -> Trained:
    """The model goes last, so that a failure leaves an older one as it was."""
    dataset, extractor, examples = measured.dataset, measured.extractor, measured.examples
    card = _card(measured, fitted, remarks)
    content = sealed(build(extractor.inputs, fitted.graph(extractor.features)), card)
    check_parity(content, fitted, dataset, examples, extractor.rule)

    report = model.with_suffix(".html")
    write_whole(report, training_report(model.name, card, dataset, fitted.held_out).encode(errors="replace"))
    if extractor.rule:
        labels = [sample.label for sample in dataset.samples]
        index = packed_index(model, content, dataset.photos, labels, fitted.embedding.apply(examples.plain))
        write_whole(index_path(model), index)
    write_whole(model, content)
    return Trained(card, model, report)


def _card(measured: Measured, fitted: Fitted, remarks: Scores) -> Card:
    dataset, rule = measured.dataset, measured.extractor.rule
    of_photos: dict[str, Any] = {}
    if rule:
        of_photos = {
            "worst_picture": worst_picture(dataset.photos, rule),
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
