"""Which samples are of the same fruit, so that they stay on one side of every split."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

import numpy as np

from edge.errors import FileError, RipelineError
from export.datasets.clips import LEAST_PHOTOS, Likest
from export.datasets.corrections import is_correction
from export.datasets.dataset import Dataset, Sample
from export.datasets.folds import FOLDS
from export.datasets.links import joined, same_key
from export.datasets.lookalikes import series
from export.datasets.pictures import Pictures
from export.datasets.repeats import MOST_SEARCHED, TELLING_READINGS, standardised

# Views from `ripeline capture`, and Roboflow's altered copies of one photo.
NAMED_FRUIT = re.compile(r"(.*fruit[^_]*)_view\d+[._]|(.+)\.rf\.[0-9a-f]+\.")
ONE_FRUIT = 0.8  # a class with more than this share in one group cannot be tested on other fruit
LEAST_SETS, MOST_IN_A_SET = 20, 8  # of look-alikes


@dataclass(frozen=True)
class Grouping:
    groups: np.ndarray  # a number for each sample
    method: str  # in words, for the report
    same_fruit: list[str]  # classes with too few groups, which were cut into blocks
    guessed: bool = False  # whether photos were tied for no more than looking alike
    look_alikes: np.ndarray | None = None  # wider sets than the groups, any of which might be one fruit


def fruit_names(dataset: Dataset) -> list[Hashable]:
    """Each sample's fruit, by --group or by a well-known kind of file name; None where nothing says."""
    rule = dataset.layout.group
    if all(sample.group is not None for sample in dataset.samples):
        return [sample.group for sample in dataset.samples]
    try:
        pattern = re.compile(rule) if rule and rule != "folder" else NAMED_FRUIT
    except re.error as error:
        raise RipelineError(f"--group {rule} is not a regular expression ({error}); try '^(.+)_'") from error

    def name(sample: Sample) -> Hashable:
        if sample.group is not None:
            return sample.group
        if is_correction(sample):  # a station names these, and knows nothing of --group
            return sample.photo
        if sample.photo and rule == "folder":
            return sample.photo.parent
        if sample.photo and (match := pattern.search(sample.photo.name)):
            return match.groups() or match.group()
        if sample.photo and rule:
            raise FileError(sample.photo, f"its name does not match --group {rule}; change the pattern or it")
        return None

    return [name(sample) for sample in dataset.samples]


def group(dataset: Dataset, names: list[Hashable], pictures: Pictures | None) -> Grouping:
    """Identical samples always share a group. Without --group, so do photos that look like one fruit."""
    samples = dataset.samples
    keys: list[list[Hashable]] = [names, [sample.fingerprint for sample in samples]]
    if len(dataset.sensors) >= TELLING_READINGS:
        keys.append([sample.readings for sample in samples])
    if pictures:
        keys.append(pictures.originals.tolist())
    groups = joined(np.arange(len(samples)), *map(same_key, keys))
    if dataset.layout.group:
        return splittable(dataset, groups, f"--group {dataset.layout.group}")
    if pictures is None:
        grouping = splittable(dataset, groups, dataset.grouped_by or "identical rows")
        rows = standardised(dataset.readings)
        if rows.shape[1] < TELLING_READINGS or len(rows) > MOST_SEARCHED:
            return grouping
        return replace(grouping, look_alikes=_look_alikes(grouping.groups, rows, Likest.by_distance))
    unnamed = np.array([name is None for name in names])
    clips, guessed = _frames_of_clips(dataset, groups, pictures)
    groups = joined(groups, clips.T)
    for members in _by_class(dataset).values():
        among = members[unnamed[members]]
        groups = joined(groups, among[same_key(series(pictures.likenesses[among]).tolist())])
    named = "" if unnamed.all() else f"{dataset.grouped_by or 'file names'} and "
    grouping = splittable(dataset, groups, f"{named}near-duplicate photos")
    look_alikes = _look_alikes(grouping.groups, pictures.tones, Likest.among)
    return replace(grouping, guessed=guessed, look_alikes=look_alikes)


def _frames_of_clips(dataset: Dataset, groups: np.ndarray, pictures: Pictures) -> tuple[np.ndarray, bool]:
    """Pairs of them, and whether those are a guess, which the order of the files does not bear out."""
    firsts = np.sort(np.unique(groups, return_index=True)[1])
    firsts = firsts[pictures.scenes[firsts] & [not dataset.samples[index].boxed for index in firsts]]
    if len(firsts) < LEAST_PHOTOS:
        return np.empty((0, 2), int), False
    likest = Likest.among(pictures.tones[firsts])
    labels = dataset.labels[firsts] if dataset.classes else np.zeros(len(firsts), int)
    if len(pairs := likest.following(labels)):
        return firsts[pairs], False
    pairs = likest.bunched(labels)
    return firsts[pairs], len(pairs) > 0


def _look_alikes(
    groups: np.ndarray, looks: np.ndarray, likest: Callable[[np.ndarray], Likest]
) -> np.ndarray | None:
    _, firsts, which = np.unique(groups, return_index=True, return_inverse=True)
    most = min(len(firsts) // LEAST_SETS, MOST_IN_A_SET)
    return likest(looks[firsts]).sets(most)[which] if most > 1 else None


def splittable(dataset: Dataset, groups: np.ndarray, method: str) -> Grouping:
    """Cut any class that is nearly all one group, such as a turntable series, into contiguous blocks."""
    groups, same_fruit = groups.copy(), []
    for name, members in _by_class(dataset).items():
        sizes = np.bincount(groups[members])
        if sizes.max() > ONE_FRUIT * len(members):
            chain = members[groups[members] == sizes.argmax()]
            groups[chain] = groups.max() + 1 + np.arange(len(chain)) * FOLDS // len(chain)
            same_fruit.append(name)
    return Grouping(groups, method, same_fruit)


def _by_class(dataset: Dataset) -> dict[str, np.ndarray]:
    if not dataset.classes:
        return {dataset.target or "": np.arange(len(dataset.samples))}
    return {
        dataset.classes[label]: np.flatnonzero(dataset.labels == label) for label in np.unique(dataset.labels)
    }
