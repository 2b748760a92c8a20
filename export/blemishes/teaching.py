"""Teaching a model to find blemishes, and setting its threshold on fruit that it had not seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import roc_auc_score

from edge.errors import FileError
from edge.measures import BLEMISH, BLEMISH_PERCENT
from edge.model.blemishes import BLEMISH_MAP
from edge.model.card import Card
from edge.model.runtime import Runtime
from edge.parallel import in_parallel
from edge.progress import progress
from export.blemishes.gathering import Gathered, Gatherer, Seen
from export.blemishes.oddness import Oddness
from export.blemishes.scale import READINGS, Readings, Scale, best_threshold
from export.blemishes.signs import Signs
from export.blemishes.spots import Spots
from export.datasets.dataset import Dataset, Sample
from export.datasets.folds import assign_folds
from export.graphs.model_file import build
from export.graphs.ops import Var, floats, op
from export.intervals import Evidence
from export.recipe import Recipe
from export.scores import Scores
from export.training.measured import Measured

FOLDS = 4
LEAST_PHOTOS, MOST_PHOTOS = 6, 600


@dataclass(frozen=True)
class Tested:
    """A photo, as judged by a model that had not seen it."""

    sample: Sample
    damaged: bool
    score: float
    share: float  # of its skin
    damage: np.ndarray  # the map


@dataclass(frozen=True)
class Blemishes:
    outputs: dict[str, Var]
    scores: Scores
    tested: list[Tested]

    def declared(self, card: Card) -> Card:
        measures = [*card.measures, BLEMISH, BLEMISH_PERCENT]
        return card.model_copy(
            update={"measures": measures, "scores": card.scores | {"blemishes": self.scores}}
        )


def check_can_teach(dataset: Dataset, recipe: Recipe) -> None:
    """Before any long work."""
    if not dataset.photos or not recipe.takes_picture:
        raise FileError(
            dataset.sources[0], "--blemishes learns from photos; give some, and a recipe for them"
        )
    if (count := sum(each.label not in dataset.layout.defects for each in dataset.samples)) < LEAST_PHOTOS:
        raise FileError(
            dataset.sources[0],
            f"--blemishes needs {LEAST_PHOTOS} photos of sound fruit, not {count}; add more",
        )


def teach_blemishes(measured: Measured, also_damaged: Sequence[Sample] = ()) -> Blemishes:
    """Photos of damage teach it nothing: they only lower its threshold, and test it."""
    dataset, extractor = measured.dataset, measured.extractor
    is_defect = np.array([each.label in dataset.layout.defects for each in dataset.samples])
    chosen = _at_most(np.flatnonzero(~is_defect))
    sound, groups = [dataset.samples[index] for index in chosen], measured.examples.groups[chosen]
    damaged = [*(dataset.samples[index] for index in _at_most(np.flatnonzero(is_defect))), *also_damaged]
    folds = assign_folds(measured.examples.labels[chosen], groups, FOLDS)
    if not folds.any():
        raise FileError(
            dataset.sources[0],
            "the sound photos are all of one fruit, so none can test the threshold; add others",
        )

    signs = Signs.of(extractor)
    gatherer = Gatherer(extractor, signs)
    gathered = gatherer.sound(sound)
    views = [*gathered.views, *in_parallel(gatherer.as_it_is, damaged)]
    view_folds = np.append(folds[gathered.view_photos], np.arange(len(damaged)) % (folds.max() + 1))
    read = _held_out(signs, gathered, folds, views, view_folds)

    readings = {name: np.array([each[name] for each in read]) for name in READINGS}
    is_damaged = np.arange(len(views)) >= len(gathered.views)
    scale, threshold = _calibrated(readings, is_damaged, np.ones(len(views), bool))
    flagged = np.zeros(len(views), bool)
    for fold in np.unique(folds):
        own_scale, own_threshold = _calibrated(readings, is_damaged, view_folds != fold)
        flagged |= (view_folds == fold) & (own_scale.scores(readings) > own_threshold)

    photos = np.append(np.unique(gathered.view_photos, return_index=True)[1], np.flatnonzero(is_damaged))
    scores = scale.scores(readings) / threshold
    tested = [
        Tested(sample, bool(is_damaged[at]), float(scores[at]), float(read[at]["share"]), read[at]["map"])
        for sample, at in zip([*sound, *damaged], photos, strict=True)
    ]
    final = _readings(signs, gathered, np.ones(len(sound), bool))
    outputs = {
        BLEMISH: op.div(scale.graph(final), floats(threshold)),
        BLEMISH_PERCENT: op.mul(final["share"], floats(100)),
        BLEMISH_MAP: final["map"],
    }
    return Blemishes(outputs, _scores_of(tested, flagged[photos], groups), tested)


def _at_most(indices: np.ndarray) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(indices)[:MOST_PHOTOS])


def _readings(signs: Signs, gathered: Gathered, taught: np.ndarray) -> dict[str, Var]:
    """As learnt from the photos that are `taught`."""
    looks = np.array([view["look"] for view in gathered.views])[taught[gathered.view_photos]]
    spots = Spots.fit(gathered.cells, taught[gathered.cell_photos])
    return spots.graph(signs) | {"oddness": Oddness.fit(looks).graph(signs.look), "misshape": signs.misshape}


def _held_out(
    signs: Signs, gathered: Gathered, folds: np.ndarray, views: list[Seen], view_folds: np.ndarray
) -> list[Seen]:
    given, read, count = signs.as_inputs(), {}, int(folds.max()) + 1
    for fold in progress(range(count), "Learning blemishes", count):
        runtime = Runtime(build(given.named, _readings(given, gathered, folds != fold)).SerializeToString())
        for at in np.flatnonzero(view_folds == fold).tolist():
            read[at] = runtime.run(**{name: each.astype(np.float32) for name, each in views[at].items()})
    return [read[at] for at in range(len(views))]


def _calibrated(readings: Readings, is_damaged: np.ndarray, among: np.ndarray) -> tuple[Scale, float]:
    scale = Scale.fit({name: values[among & ~is_damaged] for name, values in readings.items()})
    scores = scale.scores(readings)
    return scale, best_threshold(scores[among & ~is_damaged], scores[among & is_damaged])


def _scores_of(tested: list[Tested], flagged: np.ndarray, groups: np.ndarray) -> Scores:
    """Each photo was `flagged`, or not, by a threshold that was set without it."""
    damaged = np.array([each.damaged for each in tested])
    scores: Scores = {
        "sound": len(groups),
        "flagged": float(flagged[~damaged].mean()),
        "flagged_interval": Evidence(groups).share(flagged[~damaged]),
        "damaged": int(damaged.sum()),
    }
    if damaged.any():
        area = roc_auc_score(damaged, [each.score for each in tested])
        scores |= {"caught": float(flagged[damaged].mean()), "roc_auc": float(area)}
    return scores
