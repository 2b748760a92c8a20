"""Running the network over every view, and keeping what is needed to learn and to test."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from edge.model.runtime import Runtime
from edge.parallel import in_parallel
from edge.progress import progress
from edge.vision.photos import read_photo
from export.blemishes.practice import Practice, practice_views
from export.blemishes.signs import Signs
from export.blemishes.spots import DAMAGED, LEAST_COVER, Cells
from export.datasets.dataset import Sample
from export.graphs.model_file import build
from export.training.cutting import crop_of, main_fruit
from export.training.extractor import Extractor

PAIRS, PAIRS_OF_A_PHOTO = 1200, (2, 12)
NEAR_CELLS, OTHER_CELLS = 128, 160  # kept of each view: by the damage, and elsewhere
_NEAR = np.ones((5, 5), np.uint8)

Seen = dict[str, np.ndarray]  # one view's signs, by the names in `Signs.named`


@dataclass(frozen=True)
class Gathered:
    cells: Cells
    cell_photos: np.ndarray  # the index of each cell's photo
    views: list[Seen]  # those with no damage drawn on. A photo's first is the photo as it is.
    view_photos: np.ndarray


class Gatherer:
    def __init__(self, extractor: Extractor, signs: Signs) -> None:
        assert extractor.rule is not None
        inputs = {name: extractor.inputs[name] for name in ("image", "mask")}
        self._rule = extractor.rule
        self._runtime = Runtime(build(inputs, signs.named | {"cells": signs.cells}).SerializeToString())

    def sound(self, samples: Sequence[Sample]) -> Gathered:
        pairs = int(np.clip(round(PAIRS / len(samples)), *PAIRS_OF_A_PHOTO))
        work = in_parallel(lambda sample: self._practised(sample, pairs), samples)
        cells, views = zip(*progress(work, "Drawing damage on sound fruit", len(samples)), strict=True)
        return Gathered(
            Cells.joined(cells),
            np.repeat(np.arange(len(samples)), [len(each.kinds) for each in cells]),
            [view for each in views for view in each],
            np.repeat(np.arange(len(samples)), pairs),
        )

    def as_it_is(self, sample: Sample) -> Seen:
        assert sample.photo is not None
        crop = crop_of(sample.photo, self._rule, sample.find)
        return _compact(self._runtime.run(image=crop.rgb, mask=crop.mask))

    def _practised(self, sample: Sample, pairs: int) -> tuple[Cells, list[Seen]]:
        photo, rng = read_photo(sample.photo or ""), np.random.default_rng(sample.fingerprint)
        find, cells, views = main_fruit(photo, self._rule, sample.find), [], []
        for view in practice_views(photo.rgb, find, self._rule, pairs, sample.fingerprint):
            seen = self._runtime.run(image=view.crop.rgb, mask=view.crop.mask)
            cells.append(_some_cells(view, seen, rng))
            if view.damage is None:
                views.append(_compact(seen))
        return Cells.joined(cells), views


def _compact(seen: Seen) -> Seen:
    return {
        name: each.astype(np.float16 if each.ndim > 1 else each.dtype)
        for name, each in seen.items()
        if name != "cells"
    }


def _some_cells(view: Practice, seen: Seen, rng: np.random.Generator) -> Cells:
    inside = seen["cells"][0, -1] > LEAST_COVER
    kinds = view.kinds(inside.shape)
    near = cv2.dilate((kinds == DAMAGED).view(np.uint8), _NEAR) > 0
    chosen = np.concatenate(
        [
            rng.permutation(np.flatnonzero(inside & among))[:count]
            for among, count in ((near, NEAR_CELLS), (~near, OTHER_CELLS))
        ]
    )
    signs = seen["cells"].reshape(-1, inside.size)[:, chosen].T.astype(np.float16)
    return Cells(signs, kinds.ravel()[chosen], near.ravel()[chosen])
