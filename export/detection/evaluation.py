"""Scoring a detector on photos that people labelled. No PyTorch is needed."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table

from edge.errors import FileError, suggest
from edge.model.boxes import Detections, DetectRule
from edge.model.detector import Network, detections
from edge.model.file import open_model
from edge.parallel import in_parallel
from edge.progress import console, progress
from edge.vision.photos import read_photo
from export.annotations.boxed import BoxedPhoto, BoxedSet
from export.annotations.classes import respelt
from export.annotations.layout import WHOLE
from export.annotations.reading import Annotations
from export.detection.scores import for_ranking, score_detections

MEASURES = {"precision": "precision", "recall": "recall", "map50": "mAP50", "map50_95": "mAP50-95"}


def evaluate_detector(model: Path, data: Path) -> dict[str, Any]:
    """Where `data` has splits, this scores the test split, or else the validation split."""
    return score_model(model, Annotations(data).first_of("test", "val", WHOLE, "train"))


def score_model(model: Path, labelled: BoxedSet) -> dict[str, Any]:
    file = open_model(model)
    classes, rule = file.card.classes, file.card.detect
    if rule is None:
        raise FileError(model, "it is not a detector; train one with --recipe detector")
    truths = truths_in(labelled, classes)
    ranked = in_parallel(lambda each: find_in(each.photo, file.runtime.run, for_ranking(rule))[0], truths)
    return score_detections(classes, truths, list(progress(ranked, "Detecting", len(truths))), rule)


def truths_in(labelled: BoxedSet, classes: Sequence[str]) -> list[BoxedPhoto]:
    """The photos that a model of `classes` can be scored on. A model's own labels would flatter it."""
    truths = respelt([each for each in labelled.photos if not each.by_machine], classes)
    if by_machine := len(labelled.photos) - len(truths):
        console.print(f"{labelled.source}: left out {by_machine} machine-labelled photos")
    note_unlabelled(labelled)
    for each in truths:
        for name in {box.name for box in each.boxes} - set(classes):
            raise FileError(each.photo, f'the model has no class "{name}"; {suggest(name, classes)}')
    if not any(each.names for each in truths):
        raise FileError(labelled.source, "it has no boxes that a person drew; give photos that have some")
    return truths


def note_unlabelled(labelled: BoxedSet) -> None:
    if rest := labelled.unlabelled:
        console.print(
            f"{labelled.source}: left out {len(rest)} photos with no labels, such as {rest[0].name}"
        )


def find_in(photo: Path, network: Network, rule: DetectRule) -> tuple[Detections, tuple[int, int]]:
    """The fruit in a photo file, in the pixels of the upright photo, and its size."""
    read = read_photo(photo)
    found = detections(network, read.rgb, rule)
    scale = read.size_wh[0] / read.rgb.shape[1], read.size_wh[1] / read.rgb.shape[0]
    return Detections(found.xyxy * (scale * 2), found.probabilities), read.size_wh


def print_detection_scores(scores: dict[str, Any]) -> None:
    table = Table("class", box=None, pad_edge=False)
    for heading in ("boxes", *MEASURES.values()):
        table.add_column(heading, justify="right")
    for name, each in [*scores["by_class"].items(), ("all", scores)]:
        figures = (f"{each[column]:.3f}" for column in MEASURES)
        table.add_row(name, str(each["boxes"]), *figures, style="bold" if each is scores else None)
    output = Console(markup=False, emoji=False, highlight=False)
    output.print(table)
    output.print(
        f"{scores['photos']} photos. With one class a fruit, as `grade` reports them, "
        f"mAP50 is {scores['map50_as_graded']:.3f}.",
        soft_wrap=True,
    )
