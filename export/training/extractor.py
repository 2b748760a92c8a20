"""A recipe's features as one graph. Training runs it, and the model file holds the very same nodes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import spox

from edge.errors import RipelineError
from edge.model.runtime import Runtime
from edge.vision.crop import Crop, CropRule
from export.features import FEATURES
from export.features.region import Columns, Region
from export.features.regions import cut_region
from export.graphs.model_file import build
from export.graphs.ops import Var, ints, op, shape_of
from export.heads.scaling import SENSORS, Block
from export.recipe import Recipe


class Extractor:
    """Sensor readings, where there are any, are the last block. Without a `rule` they are the only one."""

    def __init__(
        self, recipe: Recipe, rule: CropRule | None, weights: Path | None = None, sensors: Sequence[str] = ()
    ) -> None:
        self.rule, self.sensors = rule, list(sensors)
        self.inputs: dict[str, Var] = {}
        self.names: list[str] = []
        self.blocks: list[Block] = []
        self.whole: Region | None = None  # the crop, whichever part of it the features see
        self.network: Mapping[str, Var] = {}  # any network's maps of that
        self._values: list[Var] = []
        if rule is not None and recipe.takes_picture:
            self._add_picture(recipe, rule, weights)
        asked = [step for step in recipe.features if step.name == SENSORS]
        if sensors:
            self._add_sensors(asked[0].settings.get("weight", 1.0) if asked else 1.0)
        elif asked or not self.blocks:
            raise RipelineError(
                "this recipe works on sensor readings, and the data has none; "
                "give a table of readings, or use a recipe whose features are all from photos"
            )
        self.features = op.concat(self._values, axis=1)
        self.graph: bytes = build(self.inputs, {"features": self.features}).SerializeToString()
        self._runtime = Runtime(self.graph)

    def run(self, crop: Crop | None, readings: np.ndarray | None = None) -> np.ndarray:
        """Patches x features."""
        if crop is not None and not crop.mask.any():
            raise RipelineError(
                "the fruit's mask is empty, so there is nothing to measure; use another photo"
            )
        picture = {} if crop is None else {"image": crop.rgb, "mask": crop.mask}
        sensors = None if readings is None else np.asarray(readings, np.float32)
        return self._runtime.run(**picture, sensors=sensors)["features"]

    def _add_picture(self, recipe: Recipe, rule: CropRule, weights: Path | None) -> None:
        image = self.inputs["image"] = spox.argument(spox.Tensor(np.uint8, (rule.height, rule.width, 3)))
        mask = self.inputs["mask"] = spox.argument(spox.Tensor(np.uint8, (rule.height, rule.width)))
        region = cut_region(recipe.region, image, mask)
        is_whole = all(step.name == "whole" for step in recipe.region)
        self.whole = region if is_whole else Region.of_crop(image, mask)
        for step in recipe.features:
            if step.name != SENSORS:
                settings: dict[str, Any] = step.settings | (
                    {"weights": weights} if step.name == "mobilenet" else {}
                )
                weight = settings.pop("weight", 1.0)
                columns = FEATURES[step.name](region, **settings)
                self._add(step.name, columns, weight)
                if is_whole and columns.maps:
                    self.network = columns.maps

    def _add_sensors(self, weight: float) -> None:
        count, patches = len(self.sensors), shape_of(self._values[0])[0] if self._values else 1
        readings = self.inputs["sensors"] = spox.argument(spox.Tensor(np.float32, (count,)))
        self._add(SENSORS, Columns(op.expand(readings, ints([patches, count])), self.sensors), weight)

    def _add(self, name: str, columns: Columns, weight: float) -> None:
        span = slice(len(self.names), len(self.names) + len(columns.names))
        self.blocks.append(Block(name, span, columns.common_scale, weight, tuple(columns.names)))
        self.names += columns.names
        self._values.append(columns.values)
