"""Which changes to keep out of the training copies, because the classes differ by just that."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import Ridge

from edge.parallel import in_parallel
from edge.vision.photos import read_photo
from export.datasets.dataset import Dataset, Sample
from export.datasets.folds import strata
from export.heads.scaling import Scaling
from export.training.cutting import main_fruit
from export.training.extractor import Extractor
from export.training.views import CHANGES, HOLLOWS, Views

SURVEYED, LEAST_OF_A_CLASS, FOLDS = 160, 4, 4
PENALTY = 1.5  # for each row, as in the default recipe
LEAST_RISE = 0.015  # in squared error; any less is noise
# A station does see fruit in other light and with less detail, so those are given up less readily.
MOST_RISE, MOST_RISE_FROM_HOLLOWS = 1.3, 1.12


def harmful_changes(dataset: Dataset, extractor: Extractor) -> frozenset[str]:
    """Those that, made to the copies, leave a quick head clearly worse on photos that it has not seen."""
    labels = strata(dataset.labels)
    classes = np.unique(labels)
    if len(classes) < 2:
        return frozenset()
    rng, each = np.random.default_rng(0), max(LEAST_OF_A_CLASS, SURVEYED // len(classes))
    chosen = np.concatenate([rng.permutation(np.flatnonzero(labels == label))[:each] for label in classes])
    features = np.array([*in_parallel(lambda index: _features(dataset.samples[index], extractor), chosen)])
    truth = (labels[chosen, None] == classes).astype(np.float32)
    unchanged, *errors = (
        _error(features[:, [0, copy]], truth, extractor) for copy in range(1, features.shape[1])
    )
    return frozenset(
        name
        for name, error in zip(CHANGES, errors, strict=True)
        if error
        > max(unchanged + LEAST_RISE, unchanged * (MOST_RISE_FROM_HOLLOWS if name == HOLLOWS else MOST_RISE))
    )


def in_words(changes: Sequence[str]) -> str:
    return f"The training copies get no {' or '.join(changes)}, since the classes differ by that."


def _features(sample: Sample, extractor: Extractor) -> np.ndarray:
    """Of the photo, of a turned copy, and of that with each change."""
    assert extractor.rule is not None
    photo = read_photo(sample.photo or "")
    views = Views(
        photo.rgb, main_fruit(photo, extractor.rule, sample.find), extractor.rule, sample.fingerprint
    )
    posed = views.posed()
    crops = [views.plain, posed, *(views.changed(posed, name) for name in CHANGES)]
    return np.array(
        [
            extractor.run(crop if crop.mask.any() else views.plain, np.array(sample.readings)).mean(axis=0)
            for crop in crops
        ]
    )


def _error(features: np.ndarray, truth: np.ndarray, extractor: Extractor) -> float:
    folds, squares = np.arange(len(truth)) % FOLDS, 0.0
    for fold in np.unique(folds):
        rows, held = np.concatenate(features[folds != fold]), folds == fold
        scaling = Scaling.fit(rows, extractor.blocks)
        head = Ridge(PENALTY * len(rows)).fit(scaling.apply(rows), truth[~held].repeat(2, axis=0))
        squares += ((head.predict(scaling.apply(features[held, 0])) - truth[held]) ** 2).sum()
    return float(squares / len(truth))
