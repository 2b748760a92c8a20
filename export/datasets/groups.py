"""Which photos show the same fruit, so that they stay on one side of every split."""

import re
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from edge.errors import FileError, RipelineError
from edge.vision.crop import Crop, resize
from export.datasets.dataset import Dataset, Sample

FOLDS = 5
LIKENESS_PX = 12
ALIKE = 9.0  # the root mean square difference, in grey levels, under which two likenesses are one fruit


@dataclass(frozen=True)
class Grouping:
    groups: np.ndarray  # a number for each sample
    method: str  # in words, for the report
    same_fruit: list[str]  # classes with too few groups, which were cut into blocks


def likeness(crop: Crop) -> np.ndarray:
    return resize(
        resize(crop.rgb * crop.mask[..., None], 4 * LIKENESS_PX, 4 * LIKENESS_PX), LIKENESS_PX, LIKENESS_PX
    )


def named_groups(dataset: Dataset, rule: str) -> np.ndarray:
    """`rule` is "folder", or a regular expression for the part of a file name that names the fruit."""
    try:
        pattern = re.compile(rule)
    except re.error as error:
        raise RipelineError(f"--group {rule} is not a regular expression ({error}); try '^(.+)_'") from error

    def name(sample: Sample) -> str:
        if rule == "folder":
            return str(sample.photo.parent)
        if match := pattern.search(sample.photo.name):
            return repr(match.groups() or match.group())
        raise FileError(
            sample.photo, f"its name does not match --group {rule}; change the pattern or the name"
        )

    return np.unique([name(sample) for sample in dataset.samples], return_inverse=True)[1]


def lookalike_groups(likenesses: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Chains of near-duplicates within each class, turned and mirrored copies included."""
    groups = np.zeros(len(labels), int)
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        groups[members] = groups.max() + 1 + _chains(likenesses[members].astype(np.float32))
    return groups


def _chains(pictures: np.ndarray) -> np.ndarray:
    count = len(pictures)
    poses = [np.rot90(side, turns, (1, 2)) for side in (pictures, pictures[:, ::-1]) for turns in range(4)]
    flat = [pose.reshape(count, -1) for pose in poses]
    energy, chain = (flat[0] ** 2).sum(axis=1), np.arange(count)
    for start in range(0, count, 256):
        rows = slice(start, start + 256)
        overlap = np.maximum.reduce([flat[0][rows] @ pose[start:].T for pose in flat])
        first, second = np.nonzero(
            energy[rows, None] + energy[start:] - 2 * overlap < ALIKE**2 * flat[0].shape[1]
        )
        links = coo_array(
            (np.ones(len(first), bool), (chain[first + start], chain[second + start])), (count, count)
        )
        chain = connected_components(links, directed=False)[1][chain]
    return chain


def splittable(dataset: Dataset, groups: np.ndarray, method: str) -> Grouping:
    """Cut any class that is nearly all one group, such as a turntable series, into contiguous blocks."""
    groups, labels, same_fruit = groups.copy(), dataset.labels, []
    for label, name in enumerate(dataset.classes):
        members = np.flatnonzero(labels == label)
        if np.bincount(groups[members]).max() > 0.8 * len(members):
            groups[members] = groups.max() + 1 + np.arange(len(members)) * FOLDS // len(members)
            same_fruit.append(name)
    return Grouping(groups, method, same_fruit)
