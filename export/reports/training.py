"""The report that `train` writes beside a model."""

from typing import Any

import numpy as np

from edge.fruit import PICTURE_MARGIN
from edge.model.card import Card
from edge.model.figures import figure
from edge.vision.photos import read_photo
from export.blemishes.teaching import Blemishes
from export.datasets.dataset import Dataset, Sample, variety_of
from export.reports.blemishes import blemish_section
from export.reports.charts import outcome_charts
from export.reports.html import picture_uri, render
from export.reports.wording import cautions, comparison_cautions
from export.training.cutting import crop_of, main_fruit

MOST_MISTAKES = 48
WORST_VALUES = 16
MOST_CROPS = 24
ENLARGED_PX = 512


def training_report(
    name: str,
    card: Card,
    dataset: Dataset,
    held_out: np.ndarray,
    finder: dict[str, Any] | None = None,
    blemishes: Blemishes | None = None,
) -> str:
    def named(sample: Sample) -> str:
        return f"{sample.source.name}/{sample.name}" if several else sample.name

    def mistake(index: int) -> dict[str, object]:
        """With the fruit as it was photographed, for a person to judge its label by."""
        sample, answer, picture = dataset.samples[index], held_out[index], None
        if sample.photo and card.crop:
            photo = read_photo(sample.photo)
            box = main_fruit(photo, card.crop, sample.find).box.around(PICTURE_MARGIN, photo.rgb.shape)
            picture = picture_uri(box.of(photo.rgb), ENLARGED_PX)
        if card.classes:
            lines = [f"graded {card.classes[answer.argmax()]} {answer.max():.0%}", f"labelled {sample.label}"]
        else:
            value, truth = float(answer[0]), float(sample.label)
            lines = [
                f"off by {figure(abs(value - truth))}",
                f"predicted {figure(value, 4)}",
                f"measured {figure(truth, 4)}",
            ]
        return {"picture": picture, "file": named(sample), "lines": lines}

    def seen(sample: Sample) -> dict[str, object]:
        assert sample.photo is not None
        assert card.crop is not None
        crop = crop_of(sample.photo, card.crop, sample.find)
        picture = picture_uri(np.where(crop.mask[..., None], crop.rgb, np.uint8(214)), ENLARGED_PX)
        return {"picture": picture, "file": named(sample)}

    several = len(dataset.sources) > 1
    if card.classes:
        wrong = np.flatnonzero(held_out.argmax(axis=1) != dataset.labels)
        worst = wrong[np.argsort(-held_out[wrong].max(axis=1))][:MOST_MISTAKES]
    else:
        wrong = worst = np.argsort(-np.abs(held_out[:, 0] - dataset.labels))[:WORST_VALUES]
    spread = np.unique(np.linspace(0, len(dataset.samples) - 1, MOST_CROPS).astype(int))
    against = card.scores.get("against")
    return render(
        "training.html",
        name=name,
        card=card,
        finder=finder,
        blemishes=blemish_section(blemishes, card) if blemishes else None,
        scores=card.scores,
        notes=dataset.notes,
        cautions=cautions(card.scores),
        against_cautions=comparison_cautions(against) if against else [],
        charts=[] if len(card.classes) == 1 else outcome_charts(card.scores, dataset.labels, held_out),
        variety_accuracy=_variety_accuracy(dataset, held_out) if dataset.layout.cascade else None,
        wrong=len(wrong),
        mistakes=[mistake(index) for index in worst],
        crops=[seen(dataset.samples[index]) for index in spread] if card.crop else [],
    )


def _variety_accuracy(dataset: Dataset, held_out: np.ndarray) -> float:
    varieties = np.array([variety_of(name) for name in dataset.classes])
    return float(np.mean(varieties[held_out.argmax(axis=1)] == varieties[dataset.labels]))
