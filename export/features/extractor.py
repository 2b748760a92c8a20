"""A recipe's features as one graph. Training runs it, and the model file holds the very same nodes."""

from pathlib import Path

import numpy as np
import spox

from edge.model.runtime import Runtime
from edge.vision.crop import Crop, CropRule
from export.features import FEATURES
from export.features.region import Region
from export.graphs.model_file import build
from export.graphs.ops import op
from export.heads.scaling import Block
from export.recipe import Recipe


class Extractor:
    def __init__(self, recipe: Recipe, rule: CropRule, weights: Path | None = None) -> None:
        self.rule = rule
        self.inputs = {
            "image": spox.argument(spox.Tensor(np.uint8, (rule.height, rule.width, 3))),
            "mask": spox.argument(spox.Tensor(np.uint8, (rule.height, rule.width))),
        }
        region = Region.of_crop(self.inputs["image"], self.inputs["mask"])
        self.names: list[str] = []
        self.blocks: list[Block] = []
        values = []
        for step in recipe.features:
            pretrained = {"weights": weights} if step.name == "mobilenet" else {}
            columns = FEATURES[step.name](region, **step.settings, **pretrained)
            span = slice(len(self.names), len(self.names) + len(columns.names))
            self.blocks.append(Block(step.name, span, columns.common_scale))
            self.names += columns.names
            values.append(columns.values)
        self.features = op.concat(values, axis=1)
        self._runtime = Runtime(build(self.inputs, {"features": self.features}).SerializeToString())

    def run(self, crop: Crop) -> np.ndarray:
        """Patches x features."""
        return self._runtime.run(image=crop.rgb, mask=crop.mask)["features"]
