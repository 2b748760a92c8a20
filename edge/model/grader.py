"""Grading pictures with a model file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge.errors import RipelineError
from edge.fruit import Box, Fruit
from edge.model.decision import View, decide, view_of
from edge.model.detector import detect
from edge.model.file import open_model
from edge.vision.crop import cut
from edge.vision.finder import Find
from edge.vision.photos import read_photo
from edge.vision.plain import PlainFinder
from edge.vision.quality import advice

NO_PLAIN_BACKGROUND = "put the fruit on a plain background, as in the model's training photos"

Sensors = Mapping[str, float]


class Grader:
    """Finds and grades fruit. One grader may serve several threads.

    >>> fruits = Grader("model.onnx").grade(rgb)
    """

    def __init__(self, model: Path | str, threads: int = 1) -> None:
        file = open_model(Path(model), threads)
        self.model_id, self.card, self.runtime = file.id, file.card, file.runtime
        self.thresholds = self.card.thresholds

    def grade(self, rgb: np.ndarray, sensors: Sensors | None = None) -> list[Fruit]:
        """The fruit in a height x width x 3 uint8 array, largest first."""
        _check_picture(rgb)
        if self.card.detect:
            return [self.decide([view], find.box) for find, view in self.detect(rgb)]
        whole = Find.whole(rgb)
        finds = PlainFinder().find(rgb) if self.card.crop and self.card.crop.masked else [whole]
        if finds is None:
            view = self.look(rgb, whole, sensors)
            return [self.decide([replace(view, advice=view.advice or NO_PLAIN_BACKGROUND)], whole.box)]
        return [self.decide([self.look(rgb, find, sensors)], find.box) for find in finds]

    def grade_file(self, path: Path | str, sensors: Sensors | None = None) -> list[Fruit]:
        """The fruit in a photo file, with boxes in the pixels of the upright photo."""
        photo = read_photo(path)
        return [
            replace(fruit, box=fruit.box.scaled(*photo.scale)) for fruit in self.grade(photo.rgb, sensors)
        ]

    def detect(self, rgb: np.ndarray) -> list[tuple[Find, View]]:
        """With a detector: where each fruit is and how it looked, largest first."""
        assert self.card.detect is not None
        found = detect(self.runtime.run, rgb, self.card.detect)
        if found and (words := advice(rgb, worst=self.card.worst_picture)):
            return [(find, replace(view, advice=words)) for find, view in found]
        return found

    def look(self, rgb: np.ndarray, find: Find, sensors: Sensors | None = None) -> View:
        """Run the model on one view of one fruit."""
        if self.card.crop is None:
            raise RipelineError("this model grades rows of a table, not photos; give it a table")
        crop = cut(rgb, find, self.card.crop)
        outputs = self.runtime.run(image=crop.rgb, mask=crop.mask, sensors=self.readings(sensors))
        return view_of(outputs, advice(rgb, find, self.card.worst_picture))

    def decide(self, views: Sequence[View], box: Box) -> Fruit:
        return decide(views, box, self.card, self.thresholds)

    def readings(self, sensors: Sensors | None) -> np.ndarray:
        """Named readings in the order that the model takes them."""
        readings = np.array([(sensors or {}).get(name, np.nan) for name in self.card.sensors], np.float32)
        if missing := [
            name for name, x in zip(self.card.sensors, readings, strict=True) if not np.isfinite(x)
        ]:
            raise RipelineError(f"this model also needs a reading of {', '.join(missing)}")
        return readings


def _check_picture(rgb: np.ndarray) -> None:
    if not isinstance(rgb, np.ndarray):
        raise RipelineError(f"expected an RGB array, not {type(rgb).__name__}; `grade_file` takes a path")
    if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.size == 0:
        raise RipelineError(f"expected a height x width x 3 array of uint8, not {rgb.shape} of {rgb.dtype}")
