"""The fruit that a pile's outlines add up to, at one moment."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from export.piles.contents import FruitView


@dataclass(frozen=True)
class Census:
    """Each fruit has a row."""

    albums: list[list[FruitView]]  # all its views
    shown: list[list[FruitView]]  # those that are fit to learn from
    outlines: Mapping[int, list[FruitView]]  # by picture, with those of fruit that never come into view
    placed: Mapping[int, np.ndarray]  # the likeness of each view that has been measured

    @classmethod
    def of(
        cls,
        albums: list[list[FruitView]],
        outlines: Mapping[int, list[FruitView]],
        frames: Container[int],
        placed: Mapping[int, np.ndarray],
    ) -> "Census":
        """`frames` are the pictures that come from videos."""
        fit = [
            album
            if len(album) == 1 and album[0].id in placed and album[0].picture not in frames
            else _fit([view for view in album if view.id in placed], frames)
            for album in albums
        ]
        kept = [album for album, views in zip(albums, fit, strict=True) if views]
        return cls(kept, [*filter(None, fit)], outlines, placed)

    @cached_property
    def rows(self) -> dict[int, int]:
        """By view."""
        return {view.id: row for row, album in enumerate(self.albums) for view in album}

    @cached_property
    def places(self) -> np.ndarray:
        return self._means([self.placed[view.id] for views in self.shown for view in views])

    @cached_property
    def colours(self) -> np.ndarray:
        return self._means([view.colour for views in self.shown for view in views])

    def _means(self, by_view: Sequence[np.ndarray | None]) -> np.ndarray:
        if len(by_view) == len(self.shown):
            return np.array(by_view)
        sizes = np.array([*map(len, self.shown)])
        return np.add.reduceat(np.array(by_view), sizes.cumsum() - sizes) / sizes[:, None]


def _fit(views: list[FruitView], frames: Container[int]) -> list[FruitView]:
    """Views that a video's edge cuts do only for a fruit that travels along that edge."""
    whole = [view for view in views if not (view.picture in frames and view.is_cut)]
    return whole or (views if views and _travels(views) else [])


def _travels(views: Sequence[FruitView]) -> bool:
    """Further than one that only comes into view does, whose middle moves by half of what shows."""
    corners = np.array([view.corners for view in views])
    middles, sides = (corners[:, :2] + corners[:, 2:]) / 2, corners[:, 2:] - corners[:, :2]
    return bool((np.ptp(middles, axis=0) > sides.max(axis=0) / 2).any())
