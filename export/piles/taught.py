"""Finding fruit in clutter, with the large models. This module alone needs PyTorch."""

import threading
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path

import numpy as np

from edge.errors import FileError
from edge.vision.crop import thumbnail
from edge.vision.finder import Find
from export.piles.chores import Step
from export.piles.contents import FruitView, Origin, PilePicture, outline_points, shared
from export.piles.pile import Pile
from export.spreading import evenly
from export.teachers.footage import PICTURE_PX
from export.teachers.models import Describer, Tracer
from export.teachers.shapes import OVERLAPPING, Shape
from export.teachers.taps import Seeker, tapped

SAMPLED_SCENES, MOST_TAPS = 8, 45
TAKEN = OVERLAPPING + 0.2  # boxes overlap more than the fruit in them


class Teachers:
    def __init__(self, pile: Pile, weights: Path | None) -> None:
        self._pile, self._weights = pile, weights
        self._one_tap = threading.Lock()
        self._looked_at: PilePicture | None = None

    @cached_property
    def _tracer(self) -> Tracer:
        return Tracer(self._weights)

    def outline_at(self, picture: PilePicture, point: np.ndarray) -> np.ndarray | None:
        pile, rgb = self._pile, self._pixels(picture)
        with pile.lock:
            wrong = [view for view in pile.views[picture.id] if pile.decisions.outlines.get(view.id) is False]
        with self._one_tap:
            if self._looked_at is not picture:
                self._tracer.look_at(rgb)
                self._looked_at = picture
            shape = tapped(point, self._tracer, _size(rgb), [_shape(view, rgb) for view in wrong])
        return None if shape is None else _points(shape)

    def search(self, number: int) -> Iterator[Step]:
        """Through every picture that it has not been through, for as long as it is the latest."""
        pile, seeker, failed = self._pile, None, set[tuple[int, int]]()
        while True:
            with pile.lock:
                pictures = pile.in_order()
                left = [each for each in pictures if (number, each.id) not in pile.searched | failed]
                if not left or pile.decisions.searches[-1:] != [number]:
                    return
            if seeker is None:
                yield Step("Learning from your taps")
                seeker = self._seeker(pictures)
            yield Step("Finding the rest", len(pictures) - len(left), len(pictures))
            try:
                self._search_in(left[0], seeker, number)
            except FileError as error:
                pile.note(error)
                failed.add((number, left[0].id))

    def _seeker(self, pictures: Sequence[PilePicture]) -> Seeker:
        with self._pile.lock:
            taps = evenly(self._pile.taps(), MOST_TAPS)
        tapped_in = {view.picture: self._pixels(self._pile.pictures[view.picture]) for view in taps}
        scenes = [self._pixels(each) for each in evenly(pictures, SAMPLED_SCENES)]
        fruit = [(tapped_in[view.picture], _shape(view, tapped_in[view.picture])) for view in taps]
        # The copy shares its network, and looks at other pictures than the taps do.
        return Seeker(fruit, scenes, Describer(self._weights), copy(self._tracer))

    def _search_in(self, picture: PilePicture, seeker: Seeker, number: int) -> None:
        """It only adds, and never where there is an outline, or where a person has removed one."""
        pile, rgb = self._pile, self._pile.source.pixels(picture)
        views: list[FruitView] = []
        if picture.id not in pile.decisions.checked:
            outlined = seeker.outline(thumbnail(rgb, PICTURE_PX))
            kinds: dict[Origin, list[Shape]] = {"teachers": outlined.fruit, "doubt": outlined.doubtful}
            views = [FruitView(_points(shape), origin, number) for origin in kinds for shape in kinds[origin]]
        with pile.lock:
            removed = [
                view for view in pile.views[picture.id] if pile.decisions.outlines.get(view.id) is False
            ]
            settled = [*pile.census.outlines[picture.id], *(v for v in removed if v.origin == "teachers")]
        taken = np.array([view.corners for view in settled])
        views = [view for view in views if not (shared(view.corners, taken) >= TAKEN).any()]
        pile.measurer.measure(views, rgb)
        pile.add([(picture, views)], number)

    def _pixels(self, picture: PilePicture) -> np.ndarray:
        return thumbnail(self._pile.source.pixels(picture), PICTURE_PX)


def _size(rgb: np.ndarray) -> tuple[int, int]:
    return rgb.shape[1], rgb.shape[0]


def _shape(view: FruitView, rgb: np.ndarray) -> Shape:
    return Shape.of(view.find_in(rgb), _size(rgb))


def _points(shape: Shape) -> np.ndarray:
    return outline_points(Find(shape.box, shape.inside), shape.picture_wh)
