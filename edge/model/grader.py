"""Grading pictures with a model file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge.errors import RipelineError
from edge.fruit import Box, Fruit
from edge.model.blemishes import BLEMISH_MAP, blemish_outlines
from edge.model.decision import View, decide, with_votes
from edge.model.file import open_model
from edge.model.finders import finder_for
from edge.vision.colours import colour_shares
from edge.vision.crop import cut
from edge.vision.finder import Find
from edge.vision.photos import Picture, pixels_of, read_photo
from edge.vision.quality import advice
from edge.vision.sizes import CUT_OFF, is_cut_off, sizes_of

Sensors = Mapping[str, float]


class Grader:
    """Finds and grades fruit. One grader may serve several threads.

    >>> fruits = Grader("model.onnx").grade(rgb)
    """

    def __init__(self, model: Path | str, threads: int = 1) -> None:
        file = open_model(Path(model), threads)
        self.model_id, self.card, self.runtime = file.id, file.card, file.runtime
        self.thresholds = self.card.thresholds
        self.finder = finder_for(self.card, self.runtime)

    def grade(
        self, rgb: Picture, sensors: Sensors | None = None, mm_per_px: float | None = None
    ) -> list[Fruit]:
        """The fruit in an RGB uint8 array or a PIL image, largest first. With a scale, they are sized too."""
        rgb = pixels_of(rgb)
        return [self.grade_find(rgb, find, sensors, mm_per_px) for find in self.finder.find_in_photo(rgb)]

    def grade_find(
        self, rgb: np.ndarray, find: Find, sensors: Sensors | None = None, mm_per_px: float | None = None
    ) -> Fruit:
        """One fruit, from one view. A fruit that runs out of the picture has no size to give."""
        fruit = self.decide([self.look(rgb, find, sensors)], find.box)
        if not mm_per_px or find.box == Find.whole(rgb).box:
            return fruit
        if is_cut_off(find, rgb.shape, traced=not self.finder.taught):
            return replace(fruit, advice=fruit.advice or CUT_OFF)
        return fruit.measured(sizes_of(find, mm_per_px))

    def grade_file(self, path: Path | str, sensors: Sensors | None = None) -> list[Fruit]:
        """The fruit in a photo file, with boxes in the pixels of the upright photo."""
        photo = read_photo(path)
        return [
            replace(fruit, box=fruit.box.scaled(*photo.scale)) for fruit in self.grade(photo.rgb, sensors)
        ]

    def look(self, rgb: np.ndarray, find: Find, sensors: Sensors | None = None) -> View:
        """Run the model on one view of one fruit."""
        colours = colour_shares(rgb, find)
        if self.card.crop is None:
            if find.votes is None:
                raise RipelineError("this model grades rows of a table, not photos; give it a table")
            # A detector's thresholds were set on its scores as they come, and on whole pictures.
            outputs = {"probabilities": find.presence * find.votes}
            return View(outputs, advice(rgb, None, self.card.worst_picture), colours=colours)
        crop = cut(rgb, find, self.card.crop)
        outputs = self.runtime.run(image=crop.rgb, mask=crop.mask, sensors=self.readings(sensors))
        if find.votes is not None and self.card.finder_say:
            outputs["probabilities"] = with_votes(outputs["probabilities"], find.votes, self.card)
        damage = outputs.pop(BLEMISH_MAP, None)
        outlines = () if damage is None else blemish_outlines(damage, find, self.card.crop)
        spoilt = advice(rgb, find, self.card.worst_picture) or find.advice
        return View(outputs, spoilt, find.presence, colours, outlines)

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
