"""What SAM traced, as shapes that may be fruit."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from edge.fruit import Box
from edge.vision.boxes import PADDING_GREY
from edge.vision.crop import resize
from edge.vision.finder import Find
from edge.vision.shapes import outlines_of
from export.teachers.models import Describer, Tracer

LEAST_SIDE_PX = 8
LEAST_FAITH = 0.4
PORTRAIT_PX = 84
OVERLAPPING, SAME = 0.4, 0.85  # shared, of the smaller and of the larger


@dataclass(frozen=True, eq=False)
class Shape:
    points: np.ndarray  # its outline, as x and y in pixels
    faith: float  # SAM's, that this is the whole of one thing
    picture_wh: tuple[int, int]

    @classmethod
    def of(cls, find: Find, picture_wh: tuple[int, int]) -> "Shape":
        """A fruit that has been outlined already, and is not in doubt."""
        assert find.mask is not None
        mask = cv2.resize(find.mask, (find.box.width, find.box.height), interpolation=cv2.INTER_NEAREST)
        points = max(outlines_of(mask), key=len)[:, 0] + find.box[:2]
        return cls(points.astype(np.int32), 1.0, picture_wh)

    @cached_property
    def box(self) -> Box:
        left, top, width, height = cv2.boundingRect(self.points)
        return Box(left, top, left + width, top + height)

    @cached_property
    def inside(self) -> np.ndarray:
        """A mask of its box."""
        return cv2.fillPoly(
            np.zeros((self.box.height, self.box.width), np.uint8), [self.points - self.box[:2]], 1
        )

    @property
    def mask(self) -> np.ndarray:
        """Of the whole picture."""
        return cv2.fillPoly(np.zeros(self.picture_wh[::-1], np.uint8), [self.points], 1)

    @cached_property
    def area_px(self) -> int:
        return cv2.countNonZero(self.inside)

    @cached_property
    def plumpness(self) -> float:
        """The share of its convex hull that it fills. Two fruit together have a waist."""
        return cv2.contourArea(self.points) / max(cv2.contourArea(cv2.convexHull(self.points)), 1)

    @property
    def sides_touched(self) -> int:
        (left, top, right, bottom), (width, height) = self.box, self.picture_wh
        return sum(gap < 2 for gap in (left, top, width - right, height - bottom))

    def shared_px(self, other: "Shape") -> int:
        both = Box(*np.maximum(self.box[:2], other.box[:2]), *np.minimum(self.box[2:], other.box[2:]))
        if min(both.width, both.height) <= 0:
            return 0
        mine, theirs = (both.moved(-each.box.left, -each.box.top).of(each.inside) for each in (self, other))
        return cv2.countNonZero(mine & theirs)

    def portrait(self, rgb: np.ndarray) -> np.ndarray:
        """Alone on a grey square, so that what it lay on says nothing."""
        inside = self.inside[..., None] > 0
        side = round(1.1 * max(inside.shape))
        square = np.full((side, side, 3), PADDING_GREY, np.uint8)
        y, x = (side - inside.shape[0]) // 2, (side - inside.shape[1]) // 2
        np.copyto(square[y : y + self.box.height, x : x + self.box.width], self.box.of(rgb), where=inside)
        return resize(square, PORTRAIT_PX, PORTRAIT_PX)


def shapes_at(points: np.ndarray, tracer: Tracer, picture_wh: tuple[int, int]) -> Iterator[Shape]:
    """Every fair reading of what lies at `points`, in the picture that `tracer` has looked at."""
    for inside, faith in zip(*tracer.trace(points), strict=True):
        if faith >= LEAST_FAITH:
            mask = (cv2.resize(inside, picture_wh) > 0).view(np.uint8)
            if pieces := cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
                shape = Shape(max(pieces, key=cv2.contourArea)[:, 0], float(faith), picture_wh)
                if min(shape.box.width, shape.box.height) >= LEAST_SIDE_PX and shape.sides_touched < 3:
                    yield shape


def looks_of(shapes: Sequence[Shape], rgb: np.ndarray, describer: Describer) -> list[np.ndarray]:
    portraits = [shape.portrait(rgb) for shape in shapes]
    return list(describer.describe(portraits, PORTRAIT_PX)[0]) if shapes else []


def apart(shapes: Sequence[Shape]) -> list[Shape]:
    """Of shapes that overlap, the first."""
    return _first_of(shapes, lambda a, b: a.shared_px(b) >= OVERLAPPING * min(a.area_px, b.area_px))


def distinct(shapes: Sequence[Shape]) -> list[Shape]:
    """Of shapes that are nearly the same, the first."""
    return _first_of(shapes, lambda a, b: a.shared_px(b) >= SAME * max(a.area_px, b.area_px))


def _first_of(shapes: Sequence[Shape], clash: Callable[[Shape, Shape], bool]) -> list[Shape]:
    kept: list[Shape] = []
    for shape in shapes:
        if not any(clash(shape, other) for other in kept):
            kept.append(shape)
    return kept
