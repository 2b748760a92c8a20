"""The report that `train` writes beside a model."""

from typing import Any

import numpy as np

from edge.model.card import Card
from export.datasets.dataset import Dataset, variety_of
from export.reports.charts import outcome_charts
from export.reports.html import picture_uri, render
from export.reports.terminal import cautions, comparison_cautions
from export.training.cutting import crop_of

MOST_MISTAKES = 48
WORST_VALUES = 16
MOST_CROPS = 24


def training_report(
    name: str, card: Card, dataset: Dataset, held_out: np.ndarray, finder: dict[str, Any] | None = None
) -> str:
    def figure(index: int) -> dict[str, object]:
        sample, answer = dataset.samples[index], held_out[index]
        crop = crop_of(sample.photo, card.crop, sample.find) if sample.photo and card.crop else None
        return {
            "picture": crop and picture_uri(np.where(crop.mask[..., None], crop.rgb, np.uint8(214))),
            "file": f"{sample.source.name}/{sample.name}" if several else sample.name,
            "truth": sample.label if card.classes else f"{sample.label:.4g}",
            "guess": f"{card.classes[answer.argmax()]} {answer.max():.0%}"
            if card.classes
            else f"{answer[0]:.4g}",
        }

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
        scores=card.scores,
        notes=dataset.notes,
        cautions=cautions(card.scores),
        against_cautions=comparison_cautions(against) if against else [],
        charts=[] if len(card.classes) == 1 else outcome_charts(card.scores, dataset.labels, held_out),
        variety_accuracy=_variety_accuracy(dataset, held_out) if dataset.layout.cascade else None,
        wrong=len(wrong),
        mistakes=[figure(index) for index in worst],
        crops=[figure(index) for index in spread] if card.crop else [],
    )


def _variety_accuracy(dataset: Dataset, held_out: np.ndarray) -> float:
    varieties = np.array([variety_of(name) for name in dataset.classes])
    return float(np.mean(varieties[held_out.argmax(axis=1)] == varieties[dataset.labels]))
