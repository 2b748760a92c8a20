"""Finding fruit in any scene, with a network that was taught what they look like there."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from edge.fruit import Box
from edge.vision.boxes import Detections, DetectRule, letterbox, one_per_fruit
from edge.vision.finder import Find, Finder, largest_first
from edge.vision.outlines import OVAL, mask_of
from edge.vision.parting import is_lobed
from edge.vision.plain import cut_out

# From a picture to candidate `boxes`, their `scores` by class and perhaps their `outlines`.
Network = Callable[[np.ndarray], dict[str, np.ndarray]]

USUAL_MARGIN = 0.15  # of a close-up, on each side of its fruit
LEAST_SUBJECT = 0.3  # of a close-up's width and height
SURE_SUBJECT = 0.7
SPECKS = 0.1  # of the area of the fruit that they lie on


def detections(network: Network, rgb: np.ndarray, rule: DetectRule) -> Detections:
    """Boxes in the pixels of `rgb`, to a fraction of a pixel."""
    image, scale, margins = letterbox(rgb, rule)
    outputs = network(image)
    found = one_per_fruit(Detections(outputs["boxes"], outputs["scores"], outputs.get("outlines")), rule)
    xyxy = ((found.xyxy - margins * 2) / scale).clip(0, rgb.shape[1::-1] * 2)
    return replace(found, xyxy=xyxy)[(xyxy[:, 2:] - xyxy[:, :2] > 1).all(axis=1)]


class LearntFinder(Finder):
    taught = True

    def __init__(self, network: Network, rule: DetectRule) -> None:
        self._network, self._rule = network, rule

    def find(self, rgb: np.ndarray) -> list[Find]:
        return largest_first(self._find(rgb, self._rule))

    def find_in_photo(self, rgb: np.ndarray) -> list[Find]:
        """The network may see nothing in a close-up, or only take a glint on its fruit for a tiny one."""
        finds = self.find(rgb)
        found_px = sum(find.area_px for find in finds)
        if self._rule.fruit_px is None or found_px > SPECKS * rgb.shape[0] * rgb.shape[1]:
            return finds
        subject = self.subject(rgb)
        if subject and found_px < SPECKS * subject.area_px and subject.presence >= SURE_SUBJECT:
            return [subject]
        return finds

    def subject(self, rgb: np.ndarray) -> Find | None:
        """Cut from a plain background, or else shrunk to the size at which the network knows fruit."""
        if self._rule.fruit_px is None:
            return super().subject(rgb)
        height, width = rgb.shape[:2]

        def is_subject(find: Find) -> bool:
            box = find.box
            central = box.left < width / 2 < box.right and box.top < height / 2 < box.bottom
            return central and max(box.width / width, box.height / height) >= LEAST_SUBJECT

        if plain := [
            find for find in cut_out(rgb, parting=True) or [] if is_subject(find) and not is_lobed(find.mask)
        ]:
            return plain[0]
        side = round(self._rule.fruit_px / (1 - 2 * USUAL_MARGIN))
        shrunk = replace(self._rule, width=side, height=side)
        return max(filter(is_subject, self._find(rgb, shrunk)), key=lambda find: find.presence, default=None)

    def _find(self, rgb: np.ndarray, rule: DetectRule) -> list[Find]:
        found, finds = detections(self._network, rgb, rule), []
        for row, corners in enumerate(found.xyxy.round().astype(int).tolist()):
            mask = OVAL if found.outlines is None else mask_of(found.outlines[row])
            presence = float(found.presence(rule)[row])
            finds.append(Find(Box(*corners), mask, presence=presence, votes=found.scores[row] / presence))
        return finds


def usual_subject(rgb: np.ndarray) -> Find:
    """Where a close-up's fruit is taken to be when no finder can say."""
    x, y = round(USUAL_MARGIN * rgb.shape[1]), round(USUAL_MARGIN * rgb.shape[0])
    return Find(Box(x, y, rgb.shape[1] - x, rgb.shape[0] - y), OVAL)
