"""What every way of finding fruit has in common."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from edge.fruit import Box


@dataclass(frozen=True)
class Find:
    """Where one fruit is in a picture."""

    box: Box
    mask: np.ndarray | None = None  # 0 or 1, stretched over `box` at any resolution; None is all of it
    shrunk: np.ndarray | None = None  # the pixels under `mask`, if the finder had them to hand
    presence: float = 1.0  # the chance that it is a fruit at all
    votes: np.ndarray | None = None  # a share for each of a taught finder's own classes
    advice: str | None = None  # why it may not be one whole fruit

    @classmethod
    def whole(cls, rgb: np.ndarray) -> "Find":
        return cls(Box(0, 0, rgb.shape[1], rgb.shape[0]))

    @cached_property
    def area_px(self) -> float:
        filled = 1.0 if self.mask is None else np.count_nonzero(self.mask) / self.mask.size
        return self.box.width * self.box.height * filled

    @property
    def diameter_px(self) -> float:
        """Of a circle with its area."""
        return 2 * math.sqrt(self.area_px / math.pi)

    def scaled(self, x: float, y: float) -> "Find":
        return replace(self, box=self.box.scaled(x, y))


class Finder(Protocol):
    taught: bool = False  # whether it knows fruit from clutter, for which it runs a network

    def find(self, rgb: np.ndarray) -> list[Find]:
        """Largest first. An empty scene gives none."""

    def find_in_photo(self, rgb: np.ndarray) -> list[Find]:
        """In a picture that may have been taken from any distance."""
        return self.find(rgb)

    def subject(self, rgb: np.ndarray) -> Find | None:
        """The fruit that a close-up was taken of."""
        return next(iter(self.find(rgb)), None)

    def trace(self, rgb: np.ndarray, find: Find) -> Find:
        """One of the latest finds as exactly as it can be had, for a finder that works roughly at first."""
        return find


class WholeFinder(Finder):
    """For a model that learnt from whole photos."""

    def find(self, rgb: np.ndarray) -> list[Find]:
        return [Find.whole(rgb)]


def largest_first(finds: list[Find]) -> list[Find]:
    return sorted(finds, key=lambda find: -find.area_px)
