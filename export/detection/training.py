"""From a folder of boxed photos to a detector and its report."""

from pathlib import Path

import click

from edge.files import write_whole
from edge.model.card import Card
from edge.settings import read_settings
from export.annotations.classes import classes_in, respelt
from export.annotations.layout import WHOLE
from export.annotations.reading import Annotations
from export.detection.evaluation import note_unlabelled, print_detection_scores, truths_in
from export.detection.fitting import fit_detector
from export.detection.holdout import Division, choose_held_out, divide, scene_groups
from export.detection.recipe import DetectorRecipe, plan_for
from export.detection.report import training_report
from export.training.train import check_output


def train_detector(
    data: Path, model: Path, recipe_path: Path, group: str | None = None, weights: Path | None = None
) -> Card:
    """A validation split in `data` is only ever scored, and a test split is not opened."""
    check_output(model)
    recipe, annotations = read_settings(recipe_path, DetectorRecipe), Annotations(data)
    labelled = annotations.first_of("train", WHOLE)
    note_unlabelled(labelled)
    validation = [annotations.read("val")] if "val" in annotations.splits else []
    classes = classes_in([labelled, *validation])
    photos = respelt(labelled.photos, classes)
    if validation:
        division, method = Division(photos, truths_in(validation[0], classes), []), "the validation split"
    else:
        groups, method = scene_groups(data, [each.photo for each in photos], group)
        division = divide(photos, groups, choose_held_out(photos, groups))

    checkpoint = model.with_suffix(".checkpoint")
    fitted = fit_detector(division, classes, plan_for(recipe, photos), checkpoint, weights)
    write_whole(model, fitted.content)
    report = model.with_suffix(".html")
    write_whole(report, training_report(model, fitted.history, division, method).encode())
    checkpoint.unlink()

    if scores := fitted.card.scores:
        print_detection_scores(scores)
        if division.late:
            click.echo(f"Those photos were held out until epoch {scores['epoch']}, and then trained on too.")
    else:
        click.echo("The photos are all of one scene, so none could be held out; score it with `evaluate`.")
    click.echo(f"Model:  {model}\nReport: {report}")
    return fitted.card
