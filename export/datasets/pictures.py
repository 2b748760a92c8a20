"""What grouping keeps of each photo. It is the same for every recipe, so that all meet the same folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge.parallel import in_parallel
from edge.progress import progress
from edge.vision.crop import Crop, CropRule, cut, thumbnail
from edge.vision.finder import Find
from edge.vision.photos import read_photo
from export.datasets.clips import is_scene, tones
from export.datasets.copies import copy_pairs
from export.datasets.grain import DETAIL_PX, Grain
from export.datasets.lookalikes import joined, likeness, twin_pairs


@dataclass(frozen=True)
class Traits:
    """Of one photo."""

    grain: Grain
    likeness: np.ndarray
    tones: np.ndarray
    scene: bool

    @classmethod
    def of(cls, rgb: np.ndarray, fruit: Crop | None = None) -> "Traits":
        rgb = thumbnail(rgb, DETAIL_PX)
        fruit = fruit or cut(rgb, Find.whole(rgb), CropRule(64, 64))
        return cls(Grain.of(rgb), likeness(fruit), tones(rgb), is_scene(rgb))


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
            joined(np.arange(len(traits)), *pairs.T),
            likenesses,
            np.stack([each.tones for each in traits]),
            np.array([each.scene for each in traits]),
        )

    @classmethod
    def read(cls, photos: Sequence[Path]) -> "Pictures":
        traits = in_parallel(lambda photo: Traits.of(read_photo(photo, DETAIL_PX).rgb), photos)
        return cls.of(list(progress(traits, "Comparing photos", len(photos))))

    def __getitem__(self, chosen: np.ndarray) -> "Pictures":
        return Pictures(*(rows[chosen] for rows in vars(self).values()))
