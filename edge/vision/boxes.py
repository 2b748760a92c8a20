"""The geometry around a finder's network: fitting a picture to it, and one box per fruit from its many."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.vision.crop import resize

PADDING_GREY = 114
MAX_FRUIT = 300
MAX_CANDIDATES = 10_000
SAME_FRUIT = 0.6  # candidates that overlap a kept box by this much vote on its edges and its class


@dataclass(frozen=True)
class DetectRule:
    """How a network takes a picture, and how its candidates become fruit."""

    width: int
    height: int
    multiple: int | None = None  # pad only to a multiple of this; None: to the full width and height
    found: float = 0.25  # a candidate that scores lower is not a fruit
    overlap: float = 0.5  # of two boxes with a higher intersection over union, the weaker goes
    imported: bool = False  # resize and suppress exactly as Ultralytics does
    fruit_px: int | None = None  # how wide it is used to seeing a fruit


@dataclass(frozen=True)
class Detections:
    """Parallel arrays, surest first."""

    xyxy: np.ndarray
    scores: np.ndarray  # a column per class; what a row lacks of 1 is the chance that it is no fruit
    outlines: np.ndarray | None = None  # a column per ray, as in `edge.vision.outlines`

    def __getitem__(self, rows: np.ndarray) -> "Detections":
        outlines = None if self.outlines is None else self.outlines[rows]
        return Detections(self.xyxy[rows], self.scores[rows], outlines)

    def presence(self, rule: DetectRule) -> np.ndarray:
        """YOLO scores each class on its own, so its scores do not add up."""
        return self.scores.max(axis=1) if rule.imported else self.scores.sum(axis=1)


def letterbox(rgb: np.ndarray, rule: DetectRule) -> tuple[np.ndarray, float, tuple[int, int]]:
    """The picture in proportion, centred on grey, with its scale and its left and top margins."""
    scale = min(rule.width / rgb.shape[1], rule.height / rgb.shape[0])
    width, height = max(1, round(rgb.shape[1] * scale)), max(1, round(rgb.shape[0] * scale))
    fitted = cv2.resize(rgb, (width, height)) if rule.imported else resize(rgb, width, height)
    spare_x, spare_y = rule.width - width, rule.height - height
    if rule.multiple:
        spare_x, spare_y = -width % rule.multiple, -height % rule.multiple
    left, top = spare_x // 2, spare_y // 2
    padded = cv2.copyMakeBorder(
        fitted, top, spare_y - top, left, spare_x - left, cv2.BORDER_CONSTANT, value=(PADDING_GREY,) * 3
    )
    return padded, scale, (left, top)


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Intersection over union, with a row for each of `first` and a column for each of `second`."""
    a, b = first.T[:, :, None], second.T[:, None]
    shared_x = (np.minimum(a[2], b[2]) - np.maximum(a[0], b[0])).clip(0)
    shared = shared_x * (np.minimum(a[3], b[3]) - np.maximum(a[1], b[1])).clip(0)
    return shared / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared + 1e-9)


def one_per_fruit(candidates: Detections, rule: DetectRule) -> Detections:
    return _best_of_each_class(candidates, rule) if rule.imported else _voted(candidates, rule)


def _voted(candidates: Detections, rule: DetectRule) -> Detections:
    """A fruit is one box whatever its class. Each cell on it saw another patch of skin, so all have a say."""
    voters = candidates[_likeliest(candidates.presence(rule), min(rule.found, 0.05))]
    presence = voters.presence(rule)
    kept = _unsuppressed(voters.xyxy, presence, np.zeros(len(presence), np.int32), rule)
    backs = overlaps(voters.xyxy[kept], voters.xyxy) >= SAME_FRUIT
    backs[np.arange(len(kept)), kept] = True
    weight = backs @ presence[:, None]
    say = backs * presence / weight
    outlines = None if voters.outlines is None else say @ voters.outlines
    return Detections(say @ voters.xyxy, backs @ voters.scores / weight * presence[kept, None], outlines)


def _best_of_each_class(candidates: Detections, rule: DetectRule) -> Detections:
    likely = candidates[_likeliest(candidates.presence(rule), rule.found)]
    return likely[_unsuppressed(likely.xyxy, likely.presence(rule), likely.scores.argmax(axis=1), rule)]


def _likeliest(scores: np.ndarray, floor: float) -> np.ndarray:
    rows = np.flatnonzero(scores > floor)
    return rows[np.argsort(-scores[rows], kind="stable")[:MAX_CANDIDATES]]


def _unsuppressed(xyxy: np.ndarray, scores: np.ndarray, labels: np.ndarray, rule: DetectRule) -> np.ndarray:
    xywh = np.hstack([xyxy[:, :2], xyxy[:, 2:] - xyxy[:, :2]]).astype(np.float64)
    kept = cv2.dnn.NMSBoxesBatched(xywh, scores, labels.astype(np.int32), rule.found, rule.overlap)
    return np.asarray(kept, np.intp).ravel()[:MAX_FRUIT]
