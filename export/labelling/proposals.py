"""A detector's labels for unlabelled photos: which to trust, and which are most worth a person's time."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from edge.model.file import open_model
from edge.parallel import in_parallel
from edge.progress import progress
from export.annotations.boxed import BoxedPhoto, NamedBox
from export.finders.evaluation import find_in
from export.finders.scores import reported

SUSPECTED = 0.25  # something this likely to be a fruit, left unboxed, would be learnt as background


@dataclass(frozen=True)
class Proposal:
    boxed: BoxedPhoto
    confidences: list[float]  # of its boxes
    doubt: float  # about how many of its boxes are wrong or missing
    sure: bool


def propose(model: Path, photos: Sequence[Path], accept: float) -> list[Proposal]:
    """A photo is sure if it has a box, every box scores `accept`, and nothing else is suspected."""
    file = open_model(model)
    classes, rule = file.card.classes, file.card.detect
    assert rule is not None

    def proposal(photo: Path) -> Proposal:
        suspects, size = find_in(photo, file.runtime.find, replace(rule, found=min(rule.found, SUSPECTED)))
        found = reported(suspects, rule)
        pairs = zip(found.xyxy.tolist(), found.scores.argmax(axis=1), strict=True)
        boxes = tuple(NamedBox(classes[label], tuple(xyxy)) for xyxy, label in pairs)
        confidences = found.scores.max(axis=1).tolist()
        unboxed = float(suspects.scores.sum() - found.scores.sum())
        return Proposal(
            BoxedPhoto(photo, size, boxes, by_machine=True),
            confidences,
            doubt=sum(1 - each for each in confidences) + unboxed if boxes else 1.0,
            sure=len(boxes) == len(suspects.xyxy) and min(confidences, default=-1) >= accept,
        )

    return list(progress(in_parallel(proposal, photos), "Labelling", len(photos)))


def most_useful_first(proposals: Sequence[Proposal], groups: Mapping[Path, int]) -> list[Proposal]:
    """The doubtful ones. Each further photo of one scene teaches less than the last."""
    seen, worth = Counter[int](), {}
    doubtful = sorted((each for each in proposals if not each.sure), key=lambda each: -each.doubt)
    for each in doubtful:
        seen[groups[each.boxed.photo]] += 1
        worth[each.boxed.photo] = each.doubt / seen[groups[each.boxed.photo]]
    return sorted(doubtful, key=lambda each: -worth[each.boxed.photo])
