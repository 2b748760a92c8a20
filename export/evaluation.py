"""Scoring a model file on labelled photos, through the code that a board runs."""

from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.table import Column, Table

from edge.errors import FileError, suggest
from edge.fruit import Fruit
from edge.model.grader import Grader
from edge.parallel import in_parallel
from edge.progress import progress
from export.datasets.dataset import Sample
from export.datasets.folders import read_class_folders
from export.scores import score_grades


def evaluate(model: Path, data: Path) -> dict[str, Any]:
    grader, dataset = Grader(model), read_class_folders(data)
    classes = grader.card.classes
    for name in dataset.classes:
        if name not in classes:
            raise FileError(data / name, f"{model.name} has no such class; {suggest(name, classes)}")

    def largest_fruit(sample: Sample) -> Fruit | None:
        return next(iter(grader.grade_file(sample.photo)), None)

    fruits = list(
        progress(in_parallel(largest_fruit, dataset.samples), "Grading photos", len(dataset.samples))
    )
    found = [(sample, fruit) for sample, fruit in zip(dataset.samples, fruits, strict=True) if fruit]
    if not found:
        raise FileError(data, "no fruit was found in any of its photos; check that they are not blank")
    labels = np.array([classes.index(sample.label) for sample, _ in found])
    probabilities = np.array([[fruit.probabilities[name] for name in classes] for _, fruit in found])
    scores = score_grades(classes, labels, probabilities, grader.thresholds.unsure)
    return scores | {
        "samples": len(fruits),
        "accuracy": scores["accuracy"] * len(found) / len(fruits),  # a fruit that was not found is an error
        "not_found": len(fruits) - len(found),
        "unknown": sum(fruit.status == "unknown" for _, fruit in found) / len(found),
    }


def print_scores(scores: dict[str, Any]) -> None:
    table = Table(
        "class", *(Column(name, justify="right") for name in ("photos", "recall", "precision")), box=None
    )
    for name, each in scores["by_class"].items():
        table.add_row(name, str(each["samples"]), f"{each['recall']:.1%}", f"{each['precision']:.1%}")
    console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
    console.print(table)
    console.print(
        f"Accuracy {scores['accuracy']:.1%} on {scores['samples']} held-out photos. "
        f"{scores['unsure']:.1%} were unsure; {scores['error_when_sure']:.1%} of the rest were wrong."
    )
    if scores.get("same_fruit"):
        console.print(
            f"Too few separate fruit, so the score is of the same fruit: {', '.join(scores['same_fruit'])}"
        )
