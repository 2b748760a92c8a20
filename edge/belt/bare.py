"""Finding fruit as whatever differs from the bare belt. Nothing here needs a model."""

import numpy as np

from edge.belt.background import Background
from edge.belt.layout import Layout
from edge.vision.finder import Find, Finder
from edge.vision.parting import may_be_several
from edge.vision.shapes import fruit_shapes


class BareBeltFinder(Finder):
    """For the strip whose thumbnail `background` has just compared."""

    def __init__(self, layout: Layout, background: Background) -> None:
        self._background = background
        self._least_radius_px = layout.smallest_mm / 2 / layout.mm_per_thumbnail_px

    def find(self, rgb: np.ndarray) -> list[Find]:
        background, finds = self._background, []
        for shape in fruit_shapes(background.foreground, background.unlike, self._least_radius_px):
            pieces = background.backdrop.outlines(rgb, shape, parting=True) if may_be_several(shape) else []
            finds += pieces if len(pieces) > 1 else [shape.scaled(*self._scale(rgb))]
        return finds

    def trace(self, rgb: np.ndarray, find: Find) -> Find:
        if find.shrunk is not None:  # it was traced to be parted
            return find
        return self._background.backdrop.outlines(rgb, find.scaled(*1 / self._scale(rgb)))[0]

    def _scale(self, rgb: np.ndarray) -> np.ndarray:
        return np.divide(rgb.shape[1::-1], self._background.foreground.shape[::-1])
