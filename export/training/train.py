"""From a folder of photos to a model file and its report."""

from dataclasses import dataclass
from pathlib import Path

import cv2

from edge.errors import FileError
from edge.files import write_whole
from edge.model.card import Card
from edge.model.runtime import Runtime
from export.datasets.folders import check_trainable, read_class_folders
from export.features.extractor import Extractor
from export.graphs.model_file import build, sealed
from export.recipe import read_recipe
from export.reports.training import training_report
from export.scores import score_grades
from export.training.cutting import choose_crop_rule, crop_of
from export.training.extraction import extract
from export.training.fitting import fit
from export.training.parity import check_parity

PARITY_PHOTOS = 24


@dataclass(frozen=True)
class Trained:
    card: Card
    model: Path
    report: Path


def train(
    data: Path,
    model: Path,
    recipe_name: str = "default",
    group: str | None = None,
    weights: Path | None = None,
) -> Trained:
    if model.suffix.lower() != ".onnx" or model.is_dir():
        raise FileError(model, "a model's name ends in .onnx; give -o one that does")
    cv2.setNumThreads(1)  # photos are spread over the cores instead
    recipe, dataset = read_recipe(recipe_name), read_class_folders(data)
    check_trainable(dataset)
    photos = [sample.photo for sample in dataset.samples]
    extractor = Extractor(recipe, choose_crop_rule(recipe, photos), weights)
    examples, grouping = extract(dataset, extractor, recipe.copies, group)
    fitted = fit(recipe, examples)

    scores = score_grades(dataset.classes, examples.labels, fitted.held_out, fitted.thresholds.unsure)
    card = Card(
        task="classify",
        classes=dataset.classes,
        crop=extractor.rule,
        thresholds=fitted.thresholds,
        recipe={"name": Path(recipe_name).stem, **recipe.model_dump()},
        scores={**scores, "grouped_by": grouping.method, "same_fruit": grouping.same_fruit},
    )
    content = sealed(build(extractor.inputs, fitted.graph(extractor.features)), card)
    runtime = Runtime(content)
    for index in range(0, len(photos), max(1, len(photos) // PARITY_PHOTOS)):
        crop = crop_of(photos[index], extractor.rule)
        check_parity(runtime.run(image=crop.rgb, mask=crop.mask), fitted.outputs(examples.plain[index]))

    report = training_report(model.name, card, dataset, fitted.held_out)
    write_whole(model, content)
    write_whole(model.with_suffix(".html"), report.encode())
    return Trained(card, model, model.with_suffix(".html"))
