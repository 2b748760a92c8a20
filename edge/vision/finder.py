"""What every way of finding fruit has in common."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edge.fruit import Box


@dataclass(frozen=True)
class Find:
    """Where one fruit is in a picture."""

    box: Box
    mask: np.ndarray | None = None  # 0 or 1, stretched over `box` at any resolution; None is all of it
    shrunk: np.ndarray | None = None  # the pixels under `mask`, if the finder had them to hand

    @classmethod
    def whole(cls, rgb: np.ndarray) -> "Find":
        return cls(Box(0, 0, rgb.shape[1], rgb.shape[0]))

    @cached_property
    def area_px(self) -> float:
        filled = 1.0 if self.mask is None else np.count_nonzero(self.mask) / self.mask.size
        return self.box.width * self.box.height * filled
