"""A new model beside an old one, on the same samples, each judged only on what it had not seen."""

from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from edge.errors import FileError
from edge.model.card import Card
from edge.model.grader import Grader
from export.datasets.classes import folded
from export.datasets.corrections import is_correction
from export.datasets.dataset import Dataset
from export.scores import Scores
from export.training.advice import advise
from export.training.evaluation import grade_samples
from export.training.history import held_out_answers

BY_CHANCE = 0.05


class OldModel:
    def __init__(self, path: Path) -> None:
        self._path, self._grader = path, Grader(path)
        self.card = self._grader.card

    def check_comparable(self, dataset: Dataset) -> None:
        path, card = self._path, self.card
        known = {folded(name) for name in card.classes}
        if not (known & set(map(folded, dataset.classes)) if dataset.classes else card.task == "regress"):
            raise FileError(path, "it was trained for other classes; give --against the model to be replaced")
        if card.crop is None and dataset.samples[0].boxed:
            raise FileError(
                path, "it has no grader to compare with; score both models with `ripeline evaluate`"
            )
        if not set(card.sensors) <= set(dataset.sensors) or (card.crop and not dataset.photos):
            raise FileError(path, "it needs photos or readings that this data lacks; give --against another")

    def compared(self, new: Card, dataset: Dataset, held_out: np.ndarray, groups: np.ndarray) -> Scores:
        """On a sample that it was trained on, the old model stands by what it said when that was held out.

        A new view of a fruit that it was trained on is left out: it has seen that fruit, and the new model's
        fold has not.
        """
        remembered = held_out_answers(self.card)
        trained = np.array([sample.fingerprint in remembered for sample in dataset.samples])
        fresh = ~np.isin(groups, groups[trained])
        old: list[str | float | None] = [remembered.get(sample.fingerprint) for sample in dataset.samples]
        fruits = grade_samples(
            self._grader, [dataset.samples[i] for i in np.flatnonzero(fresh)], dataset.sensors
        )
        for index, fruit in zip(np.flatnonzero(fresh), fruits, strict=True):
            if fruit:
                old[index] = fruit.label if dataset.classes else fruit.value

        if dataset.classes:
            labels = (folded(str(sample.label)) for sample in dataset.samples)
            before = np.array(
                [folded(str(said)) != label for said, label in zip(old, labels, strict=True)], float
            )
            after = (held_out.argmax(axis=1) != dataset.labels).astype(float)
        else:
            before, after = (np.abs(x - dataset.labels) for x in (np.array(old, float), held_out[:, 0]))
            fresh &= ~np.isnan(before)
        sources = np.array([str(sample.source) for sample in dataset.samples])
        parts = [
            (source, seen, (sources == source) & (trained if seen else fresh))
            for source in map(str, dataset.sources)
            for seen in (True, False)
        ]
        compared = {
            "model": self._path.name,
            "knows_its_training": bool(remembered),
            "left_out": int((~trained & ~fresh).sum()),
            "only_corrections": all(map(is_correction, dataset.samples)),
            "parts": [
                {"source": source, "trained_old": seen, **_paired(before[among], after[among], groups[among])}
                for source, seen, among in parts
                if among.any()
            ],
        }
        return advise(self.card, new, compared) | compared


def _paired(before: np.ndarray, after: np.ndarray, groups: np.ndarray) -> Scores:
    """Mean errors, and a sign test over the fruit on which the two differ."""
    gain = np.bincount(groups, before - after)
    better, worse = int((gain > 0).sum()), int((gain < 0).sum())
    clear = better != worse and binomtest(better, better + worse).pvalue < BY_CHANCE
    return {
        "samples": len(before),
        "old_error": float(before.mean()),
        "new_error": float(after.mean()),
        "better_on": better,
        "worse_on": worse,
        "verdict": ("better" if better > worse else "worse") if clear else "no clear change",
    }
