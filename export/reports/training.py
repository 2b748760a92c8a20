"""The report that `train` writes beside a model."""

import numpy as np

from edge.model.card import Card
from export.datasets.dataset import Dataset
from export.reports.html import picture_uri, render
from export.training.cutting import crop_of

MOST_MISTAKES = 48
MOST_CROPS = 24


def training_report(name: str, card: Card, dataset: Dataset, held_out: np.ndarray) -> str:
    def figure(index: int) -> dict[str, object]:
        assert card.crop is not None
        sample = dataset.samples[index]
        crop = crop_of(sample.photo, card.crop)
        return {
            "picture": picture_uri(np.where(crop.mask[..., None], crop.rgb, np.uint8(214))),
            "file": sample.photo.relative_to(dataset.source),
            "truth": sample.label,
            "guess": card.classes[held_out[index].argmax()],
            "confidence": held_out[index].max(),
        }

    wrong = np.flatnonzero(held_out.argmax(axis=1) != dataset.labels)
    surest_first = wrong[np.argsort(-held_out[wrong].max(axis=1))]
    spread = np.unique(np.linspace(0, len(dataset.samples) - 1, MOST_CROPS).astype(int))
    return render(
        "training.html",
        name=name,
        card=card,
        scores=card.scores,
        wrong=len(wrong),
        mistakes=[figure(index) for index in surest_first[:MOST_MISTAKES]],
        crops=[figure(index) for index in spread],
    )
