"""Finding and grading every fruit in a picture in one pass."""

from collections.abc import Callable

import numpy as np

from edge.fruit import Box
from edge.model.boxes import Detections, DetectRule, letterbox, one_per_fruit
from edge.model.decision import View
from edge.vision.finder import Find

Network = Callable[..., dict[str, np.ndarray]]  # from `image` to candidate `boxes` and `probabilities`


def detections(network: Network, rgb: np.ndarray, rule: DetectRule) -> Detections:
    """Boxes in the pixels of `rgb`, to a fraction of a pixel."""
    image, scale, margins = letterbox(rgb, rule)
    outputs = network(image=image)
    found = one_per_fruit(outputs["boxes"], outputs["probabilities"], rule)
    xyxy = ((found.xyxy - margins * 2) / scale).clip(0, rgb.shape[1::-1] * 2)
    in_picture = (xyxy[:, 2:] - xyxy[:, :2] > 1).all(axis=1)
    return Detections(xyxy[in_picture], found.probabilities[in_picture])


def detect(network: Network, rgb: np.ndarray, rule: DetectRule) -> list[tuple[Find, View]]:
    """Where each fruit is and how it looked, largest first."""
    found = detections(network, rgb, rule)
    boxes = (Box(*corners) for corners in found.xyxy.round().astype(int).tolist())
    seen = [(Find(box), View(row)) for box, row in zip(boxes, found.probabilities, strict=True)]
    return sorted(seen, key=lambda each: -each[0].area_px)
