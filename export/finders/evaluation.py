"""Scoring a model with a finder on photos that people labelled. No PyTorch is needed."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from edge.errors import FileError, suggest
from edge.model.finders import finder_for
from edge.model.grader import Grader
from edge.parallel import in_parallel
from edge.progress import console, progress
from edge.vision.boxes import Detections, DetectRule
from edge.vision.learnt import Network, detections
from edge.vision.photos import read_photo
from export.annotations.boxed import BoxedPhoto, BoxedSet
from export.annotations.classes import respelt
from export.annotations.reading import Annotations
from export.finders.scores import for_ranking, score_detections

FAINTEST_GRADED = 0.01
SCORES = {"precision": "precision", "recall": "recall", "map50": "mAP50", "map50_95": "mAP50-95"}


def evaluate_detector(model: Path, data: Path) -> dict[str, Any]:
    """Where `data` has splits, this scores the test split, or else the validation split."""
    return score_model(model, Annotations(data).for_scoring())


def score_model(model: Path, labelled: BoxedSet) -> dict[str, Any]:
    grader = Grader(model)
    classes, rule = grader.card.classes, grader.card.detect
    if rule is None:
        raise FileError(
            model, "it has no finder to be scored on boxes; train one from them, or with --scenes"
        )
    truths = truths_in(labelled, classes)
    ranked = in_parallel(lambda each: _ranking(grader, each.photo, rule), truths)
    return score_detections(classes, truths, list(progress(ranked, "Detecting", len(truths))), rule)


def _ranking(grader: Grader, photo: Path, rule: DetectRule) -> Detections:
    """Far more candidates than `grade` reports."""
    if grader.card.crop is None:
        return find_in(photo, grader.runtime.find, for_ranking(rule))[0]
    card, read = (
        grader.card.model_copy(update={"detect": replace(rule, found=FAINTEST_GRADED)}),
        read_photo(photo),
    )
    fruits = [grader.grade_find(read.rgb, find) for find in finder_for(card, grader.runtime).find(read.rgb)]
    xyxy = np.reshape([fruit.box for fruit in fruits], (-1, 4)) * (read.scale * 2)
    return Detections(
        xyxy, np.reshape([[*fruit.probabilities.values()] for fruit in fruits], (-1, len(card.classes)))
    )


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
    return replace(found, xyxy=found.xyxy * (read.scale * 2)), read.size_wh
