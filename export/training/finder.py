"""A finder that has been taught, and putting it in one file with a grader. No PyTorch is needed."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper

from edge.errors import FileError
from edge.model.card import WITH_FINDER, Card
from edge.model.file import open_model
from edge.model.runtime import SCENE, Runtime
from edge.parallel import in_parallel
from edge.progress import progress
from edge.vision.boxes import DetectRule
from edge.vision.finder import Find
from edge.vision.learnt import LearntFinder, usual_subject
from edge.vision.photos import read_photo
from export.datasets.dataset import Dataset, Sample
from export.graphs.branches import branch_of, either, rename
from export.graphs.model_file import IR_VERSION, OPSET

USUAL_FRUIT_PX = 64  # for a detector that did not note it
EVEN, MOST_SAY = 0.5, 0.8


@dataclass(frozen=True)
class TaughtFinder:
    graph: onnx.GraphProto  # from `scene` to `boxes`, `scores` and perhaps `outlines`
    rule: DetectRule
    classes: list[str]  # of its scores
    history: dict[str, Any]  # how it was taught and how it scored, for the card

    @classmethod
    def read(cls, path: Path) -> "TaughtFinder":
        card = open_model(path).card
        if card.detect is None or card.detect.imported:
            raise FileError(
                path, "it has no finder that Ripeline taught; teach one with --scenes, or from boxes"
            )
        return cls.of(path.read_bytes(), card)

    @classmethod
    def of(cls, content: bytes, card: Card) -> "TaughtFinder":
        assert card.detect is not None
        graph = onnx.load_model_from_string(content).graph
        rule = replace(card.detect, fruit_px=card.detect.fruit_px or USUAL_FRUIT_PX)
        if card.crop:
            return cls(branch_of(graph, SCENE), rule, card.finder_classes, card.recipe["finder"])
        rename(graph, lambda name: {"image": SCENE, "probabilities": "scores"}.get(name, name))
        return cls(graph, rule, card.classes, {**card.recipe, "scores": card.scores})

    def located(self, dataset: Dataset) -> Dataset:
        """With each close-up's fruit outlined."""
        model = helper.make_model(
            self.graph, ir_version=IR_VERSION, opset_imports=[helper.make_opsetid("", OPSET)]
        )
        finder = LearntFinder(Runtime(model.SerializeToString()).find, self.rule)

        def located(sample: Sample) -> Sample:
            if sample.find or sample.photo is None:
                return sample
            photo = read_photo(sample.photo)
            find = finder.subject(photo.rgb) or usual_subject(photo.rgb)
            return replace(sample, find=Find(find.box.scaled(*photo.scale), find.mask))

        samples = progress(
            in_parallel(located, dataset.samples), "Finding the fruit in photos", len(dataset.samples)
        )
        return replace(dataset, samples=list(samples))

    def joined(self, grader: onnx.ModelProto, card: Card, dataset: Dataset) -> tuple[onnx.ModelProto, Card]:
        changes = {
            "format": max(card.format, WITH_FINDER),
            "detect": self.rule,
            "finder_classes": self.classes,
            "finder_say": self._say(card, dataset),
            "recipe": card.recipe | {"finder": self.history},
        }
        return either(self.graph, grader), card.model_copy(update=changes)

    def _say(self, card: Card, dataset: Dataset) -> float:
        """Whichever of the two erred less on held-out fruit counts for more.

        Close-ups beside the boxes are corrections, which the finder must not outvote. With no boxes at all,
        a class's name may no longer mean what it did.
        """
        boxed = [sample.boxed for sample in dataset.samples]
        if not any(boxed) or len(set(self.classes) & set(card.classes)) < 2:
            return 0.0
        matched = np.array(self.history["scores"].get("confusion", [[0]]))[:-1, :-1]
        if not matched.sum():
            return EVEN
        own_error = _error(matched.sum() - matched.trace(), matched.sum())
        grader_error = _error((1 - card.scores["accuracy"]) * len(boxed), len(boxed))
        say = float(grader_error**2 / (own_error**2 + grader_error**2))
        return min(say, MOST_SAY if all(boxed) else EVEN)


def _error(wrong: float, fruit: int) -> float:
    """Jeffreys' estimate, since no mistakes in a few fruit is not proof of none."""
    return (wrong + 0.5) / (fruit + 1)
