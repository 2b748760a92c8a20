"""Scoring a model file on labelled data, through the code that a board runs."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge.errors import FileError
from edge.fruit import Fruit
from edge.model.card import Card
from edge.model.grader import Grader
from edge.parallel import in_parallel
from edge.progress import progress
from edge.tables.cells import is_table
from edge.tables.grading import grade_readings
from edge.vision.photos import read_photo
from export.datasets.dataset import Dataset, Sample
from export.datasets.groups import fruit_names, group
from export.datasets.pictures import Pictures
from export.datasets.reading import read_test_data
from export.datasets.repeats import TELLING_READINGS
from export.intervals import Evidence
from export.scores import Scores, errors_of, score_grades, score_sorting, score_values
from export.training.cutting import main_fruit
from export.training.history import held_out_answers


def evaluate(
    model: Path | Grader, data: Path, sensors: Path | None = None, rule: str | None = None
) -> Scores:
    """`rule` says what marks one fruit, as --group does."""
    grader = model if isinstance(model, Grader) else Grader(model)
    card = grader.card
    _check_kind(card, data, sensors)
    dataset = read_test_data(data, card, sensors, rule)
    evidence = Evidence(_groups(dataset))
    fruits = grade_samples(grader, dataset.samples, dataset.sensors)
    found = [fruit for fruit in fruits if fruit]
    if not found:
        raise FileError(data, "no fruit was found in any of its photos; check that they are not blank")
    is_found = np.array([fruit is not None for fruit in fruits])
    truth = dataset.labels[is_found]

    if card.classes:
        answers = np.array([[fruit.probabilities[name] for name in card.classes] for fruit in found])
        scores = score_grades(card.classes, truth, answers, evidence[is_found], _steps(card))
    else:
        answers = np.array([[fruit.value] for fruit in found])
        scores = {"target": card.target, **score_values(truth, answers[:, 0], evidence[is_found])}
    errors = np.ones(len(fruits), bool if card.classes else float)  # a fruit that was not found is wrong
    errors[is_found] = errors_of(truth, answers)
    if card.classes:
        scores |= {"accuracy": float(np.mean(~errors)), "interval": evidence.share(~errors)}
    scores |= score_sorting(errors, np.array([fruit.status if fruit else "" for fruit in fruits]), evidence)
    return scores | {
        "samples": len(fruits),
        "of": dataset.noun,
        "not_found": len(fruits) - len(found),
        "groups": len(np.unique(evidence.groups)),
        "trained_on": _trained_on(card, dataset),
    }


def grade_samples(grader: Grader, samples: Sequence[Sample], sensors: list[str]) -> list[Fruit | None]:
    """The fruit that each was taken of."""

    def grade(sample: Sample) -> Fruit | None:
        readings = dict(zip(sensors, sample.readings, strict=True))
        if sample.photo and (rule := grader.card.crop) and (sample.boxed or grader.finder.taught):
            photo = read_photo(sample.photo)
            find = main_fruit(photo, rule, sample.find) if sample.boxed else grader.finder.subject(photo.rgb)
            return grader.grade_find(photo.rgb, find, readings) if find else None
        if sample.photo and grader.card.takes_pictures:
            return next(iter(grader.grade_file(sample.photo, readings)), None)
        return grade_readings(grader, readings)

    graded = in_parallel(grade, samples) if grader.card.takes_pictures else map(grade, samples)
    return list(progress(graded, "Grading", len(samples))) if samples else []


def _trained_on(card: Card, dataset: Dataset) -> int:
    """Among rows of one or two readings, a few are equal by chance."""
    known = held_out_answers(card)
    count = sum(sample.fingerprint in known for sample in dataset.samples)
    is_telling = bool(dataset.photos) or len(dataset.sensors) >= TELLING_READINGS
    return count if is_telling or 2 * count > min(len(known), len(dataset.samples)) else 0


def _groups(dataset: Dataset) -> np.ndarray:
    if dataset.samples[0].boxed:
        photos = {
            sample.photo: replace(sample, group=None, boxed=False, label=0) for sample in dataset.samples
        }
        scenes = dict(zip(photos, _groups(Dataset([*photos.values()], [], dataset.layout)), strict=True))
        return np.array([scenes[sample.photo] for sample in dataset.samples])
    pictures = Pictures.read(dataset.photos) if dataset.photos and not dataset.layout.group else None
    return group(dataset, fruit_names(dataset), pictures).groups


def _check_kind(card: Card, data: Path, sensors: Path | None) -> None:
    if is_table(data) and card.takes_pictures:
        raise FileError(data, "this model grades photos; give their folder, and any table as --sensors")
    if not is_table(data) and card.sensors and not sensors:
        raise FileError(
            data, f"this model also needs {', '.join(card.sensors)}; give their table as --sensors"
        )


def _steps(card: Card) -> list[int]:
    places = card.positions or range(len(card.classes))
    return np.unique(places, return_inverse=True)[1].tolist() if card.ordered else []
