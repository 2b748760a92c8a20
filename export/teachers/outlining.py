"""Outlining the fruit in a scene: heat says where to ask, SAM traces, and the close-ups judge."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from export.teachers.closeups import Specimen
from export.teachers.heat import cover
from export.teachers.models import Describer, Tracer
from export.teachers.shapes import Shape, apart, distinct, looks_of, shapes_at

WARM = 0.5
PROMPTS_AT_ONCE, MOST_ROUNDS = 6, 16
SURE, DOUBTFUL = 0.45, 0.15  # scores
UNLIKE = 0.35  # the likeness of things that have nothing in common
MOST_EXPECTED = 0.8  # close-ups of one sitting are more alike than the same fruit is in another place
NEAREST = 3


@dataclass(frozen=True)
class Outlined:
    fruit: list[Shape]
    doubtful: list[Shape]  # to be taught neither as fruit nor as background
    likenesses: list[float]  # of each fruit to the close-ups, where 1 is as they are to each other


class Outliner:
    def __init__(self, specimens: Sequence[Specimen], describer: Describer, tracer: Tracer) -> None:
        self._describer, self._tracer = describer, tracer
        self._looks = np.stack([each.looks for each in specimens])
        own = np.sort(self._looks @ self._looks.T)[:, -NEAREST - 1 : -1].mean(axis=1)
        self._expected = float(np.clip(np.median(own), UNLIKE + 0.2, MOST_EXPECTED))
        self._usual_plumpness = float(np.median([each.shape.plumpness for each in specimens]))

    def outline(self, rgb: np.ndarray, heat: np.ndarray) -> Outlined:
        if heat.max() < WARM:
            return Outlined([], [], [])
        self._tracer.look_at(rgb)
        size_wh, unexplained = rgb.shape[1::-1], heat.copy()
        heat_px = cv2.resize(heat, size_wh)
        scores: dict[Shape, float] = {}
        likeness: dict[Shape, float] = {}
        for _ in range(MOST_ROUNDS):
            if not len(points := _hottest(unexplained)):
                break
            promise = {
                shape: self._promise(shape, heat_px) for shape in shapes_at(points, self._tracer, size_wh)
            }
            shapes = distinct(_best_first(promise))
            for shape, looks in zip(shapes, looks_of(shapes, rgb, self._describer), strict=True):
                nearest = np.sort(self._looks @ looks)[-NEAREST:].mean()
                likeness[shape] = float((nearest - UNLIKE) / (self._expected - UNLIKE))
                scores[shape] = promise[shape] * min(1, likeness[shape])
                if scores[shape] >= SURE:
                    unexplained *= cover(shape.mask, heat) < 0.25
        # Of a whole fruit and the lit side of it, both sure, the whole is wanted.
        sure = apart(
            sorted((s for s in scores if scores[s] >= SURE), key=lambda s: -scores[s] * s.area_px**0.2)
        )
        doubtful = apart([*sure, *_best_first(scores)])[len(sure) :]
        return Outlined(sure, doubtful, [likeness[shape] for shape in sure])

    def _promise(self, shape: Shape, heat_px: np.ndarray) -> float:
        plumpness = min(1, shape.plumpness / self._usual_plumpness)
        return shape.faith * plumpness**2 * cv2.mean(shape.box.of(heat_px), shape.inside)[0]


def _best_first(scores: dict[Shape, float]) -> list[Shape]:
    return sorted((shape for shape in scores if scores[shape] >= DOUBTFUL), key=lambda shape: -scores[shape])


def _hottest(heat: np.ndarray) -> np.ndarray:
    """Points deep in the warm parts, as x and y from 0 to 1. Each is cooled, so as not to be asked again."""
    points: list[tuple[float, float]] = []
    depth = cv2.distanceTransform(np.pad(heat >= WARM, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    wanted = np.minimum(depth, 3) * heat
    while len(points) < PROMPTS_AT_ONCE and wanted.max() > 0:
        y, x = map(int, np.unravel_index(wanted.argmax(), heat.shape))
        points.append(((x + 0.5) / heat.shape[1], (y + 0.5) / heat.shape[0]))
        cv2.circle(wanted, (x, y), round(2 + 1.5 * float(depth[y, x])), 0, cv2.FILLED)
        cv2.circle(heat, (x, y), 1 + round(float(depth[y, x]) / 3), 0, cv2.FILLED)
    return np.array(points)
