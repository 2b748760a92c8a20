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
SURE, CERTAIN = 0.6, 0.9
SCRAPS = 0.4  # of the area of the fruit that they lie on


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
        """In a close-up the network sees scraps of the fruit, and is less sure of them than of the whole.

        A plate or a heap, seen small, may pass for one fruit too, but not for a surer one than those on it.
        """
        finds, subject = self.find(rgb), self._shrunk_subject(rgb)
        if subject is None or subject.presence < SURE:
            return finds
        within = [find for find in finds if find.presence >= SURE and _holds(subject.box, find.box)]
        surer = any(find.presence >= min(subject.presence, CERTAIN) for find in within)
        return (
            finds if surer or sum(find.area_px for find in within) > SCRAPS * subject.area_px else [subject]
        )

    def subject(self, rgb: np.ndarray) -> Find | None:
        """A plain background gives the truer outline."""
        plain = (
            find
            for find in cut_out(rgb, parting=True) or []
            if _is_subject(find, rgb) and not is_lobed(find.mask)
        )
        return next(plain, None) or self._shrunk_subject(rgb)

    def _shrunk_subject(self, rgb: np.ndarray) -> Find | None:
        """With the picture so small that a close-up's fruit has the size at which the network knows fruit."""
        if self._rule.fruit_px is None:
            return None
        side = round(self._rule.fruit_px / (1 - 2 * USUAL_MARGIN))
        finds = self._find(rgb, replace(self._rule, width=side, height=side))
        return max(
            (find for find in finds if _is_subject(find, rgb)), key=lambda find: find.presence, default=None
        )

    def _find(self, rgb: np.ndarray, rule: DetectRule) -> list[Find]:
        found, finds = detections(self._network, rgb, rule), []
        for row, corners in enumerate(found.xyxy.round().astype(int).tolist()):
            mask = OVAL if found.outlines is None else mask_of(found.outlines[row])
            presence = float(found.presence(rule)[row])
            finds.append(Find(Box(*corners), mask, presence=presence, votes=found.scores[row] / presence))
        return finds


def _is_subject(find: Find, rgb: np.ndarray) -> bool:
    whole = Find.whole(rgb).box
    return (
        _holds(find.box, whole)
        and max(find.box.width / whole.width, find.box.height / whole.height) >= LEAST_SUBJECT
    )


def _holds(box: Box, other: Box) -> bool:
    """Whether the other's middle is in it."""
    return (
        box.left < (other.left + other.right) / 2 < box.right
        and box.top < (other.top + other.bottom) / 2 < box.bottom
    )


def usual_subject(rgb: np.ndarray) -> Find:
    """Where a close-up's fruit is taken to be when no finder can say."""
    x, y = round(USUAL_MARGIN * rgb.shape[1]), round(USUAL_MARGIN * rgb.shape[0])
    return Find(Box(x, y, rgb.shape[1] - x, rgb.shape[0] - y), OVAL)
