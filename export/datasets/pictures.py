"""What grouping keeps of each photo."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge.parallel import in_parallel
from edge.progress import progress
from edge.vision.crop import Crop, CropRule, cut, resize, thumbnail
from edge.vision.finder import Find
from edge.vision.photos import read_photo
from edge.vision.plain import cut_out
from export.datasets.clips import is_scene, tones
from export.datasets.copies import copy_pairs
from export.datasets.grain import Grain
from export.datasets.links import joined
from export.datasets.lookalikes import likeness, twin_pairs

LARGE = 3000  # a set from which less time goes into training on each photo, and so into comparing it


@dataclass(frozen=True)
class Traits:
    """Of one photo."""

    grain: Grain
    likeness: np.ndarray
    tones: np.ndarray
    scene: bool

    @classmethod
    def of(cls, rgb: np.ndarray, among: int = 1, fruit: Crop | None = None) -> "Traits":
        """As one `among` so many. Its `fruit` may have been cut out already."""
        side, small_side = _sides_px(among)
        rgb = thumbnail(rgb, 3 * side)
        small = resize(rgb, small_side, small_side)
        scene = is_scene(small)
        if fruit is None:
            find = next(iter(() if scene else cut_out(rgb) or ()), Find.whole(rgb))
            fruit = cut(rgb, find, CropRule(64, 64, masked=True))
        return cls(Grain.of(rgb, side), likeness(fruit), tones(small), scene)


@dataclass(frozen=True)
class Pictures:
    """A row for each photo."""

    originals: np.ndarray  # a number that all copies of one picture share
    likenesses: np.ndarray
    tones: np.ndarray
    scenes: np.ndarray  # whether each shows a place

    @classmethod
    def of(cls, traits: Sequence[Traits]) -> "Pictures":
        likenesses = np.stack([each.likeness for each in traits])
        pairs = np.concatenate([copy_pairs([each.grain for each in traits]), twin_pairs(likenesses)])
        return cls(
            joined(np.arange(len(traits)), pairs.T),
            likenesses,
            np.stack([each.tones for each in traits]),
            np.array([each.scene for each in traits]),
        )

    @classmethod
    def read(cls, photos: Sequence[Path]) -> "Pictures":
        count = len(photos)
        traits = in_parallel(
            lambda photo: Traits.of(read_photo(photo, 3 * _sides_px(count)[0]).rgb, count), photos
        )
        return cls.of(list(progress(traits, "Comparing photos", count)))

    def __getitem__(self, chosen: np.ndarray) -> "Pictures":
        return Pictures(*(rows[chosen] for rows in vars(self).values()))


def _sides_px(photos: int) -> tuple[int, int]:
    """For the grain, and for the tones."""
    return (128, 128) if photos < LARGE else (96, 64)
