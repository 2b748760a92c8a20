"""Which photos a detector is scored on while it trains."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge.vision.photos import natural_order
from export.annotations.boxed import BoxedPhoto
from export.datasets.dataset import Dataset, Layout, Sample
from export.datasets.folds import assign_folds
from export.datasets.groups import fruit_names, group
from export.datasets.pictures import Pictures

FOLDS = 7  # one is held out
RUNS = 21  # without --group, photos are cut into about this many runs of neighbours


@dataclass(frozen=True)
class Division:
    training: list[BoxedPhoto]
    held_out: list[BoxedPhoto]  # people's labels only
    late: list[
        BoxedPhoto
    ]  # the held-out photos' whole groups, which join training once they have been scored


def scene_groups(source: Path, photos: Sequence[Path], rule: str | None) -> tuple[dict[Path, int], str]:
    """A number for each photo, shared by photos of the same fruit, and in words how that was told."""
    photos = sorted(photos, key=lambda photo: natural_order(photo.name))
    samples = [Sample(source, photo.name, 0, photo, fingerprint=index) for index, photo in enumerate(photos)]
    dataset = Dataset(samples, [], Layout(group=rule))
    if rule:
        grouping = group(dataset, fruit_names(dataset), None)
        return dict(zip(photos, grouping.groups.tolist(), strict=True)), grouping.method
    grouping = group(dataset, fruit_names(dataset), Pictures.read(photos))
    # Frames from a moving camera do not look alike, but their names follow on.
    _, first, which = np.unique(grouping.groups, return_index=True, return_inverse=True)
    runs = first[which] * RUNS // len(photos)
    return dict(zip(photos, runs.tolist(), strict=True)), f"{grouping.method}, in runs of neighbouring files"


def choose_held_out(photos: Sequence[BoxedPhoto], groups: Mapping[Path, int]) -> set[Path]:
    """Whole groups, with a share of each class. Nothing, if people labelled only one group."""
    by_people = [each for each in photos if each.names and not each.by_machine]
    numbers = np.array([groups[each.photo] for each in by_people for _ in each.names])
    if len(set(numbers)) < 2:
        return set()
    labels = np.unique([name for each in by_people for name in each.names], return_inverse=True)[1]
    folds = assign_folds(labels, numbers, FOLDS)

    def spread(fold: int) -> tuple[int, int]:
        """Classes that would be both learnt and scored, and then the fewer boxes the better."""
        return len(set(labels[folds == fold]) & set(labels[folds != fold])), -np.sum(folds == fold)

    chosen = set(numbers[folds == max(sorted(set(folds)), key=spread)])
    return {each.photo for each in photos if groups[each.photo] in chosen and not each.by_machine}


def divide(photos: Sequence[BoxedPhoto], groups: Mapping[Path, int], held_out: Collection[Path]) -> Division:
    withheld = {groups[photo] for photo in held_out}
    return Division(
        training=[each for each in photos if groups[each.photo] not in withheld],
        held_out=[each for each in photos if each.photo in held_out],
        late=[each for each in photos if groups[each.photo] in withheld],
    )
