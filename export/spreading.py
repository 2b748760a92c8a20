"""Choosing a few of many, for a report or a costly step."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def evenly(things: Sequence[T], most: int) -> list[T]:
    return [things[index] for index in np.linspace(0, len(things) - 1, min(len(things), most), dtype=int)]
