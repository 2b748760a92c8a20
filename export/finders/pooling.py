"""Means over boxes, from a summed-area table, so that their cost does not grow with the boxes."""

import torch
from torch import Tensor
from torch.nn.functional import grid_sample, pad


def box_means(maps: Tensor, xyxy: Tensor) -> Tensor:
    """Boxes x channels, from channels x rows x columns. Corners run from 0 to 1, and may split a cell."""
    overall = maps.mean(dim=(1, 2))
    # Without their mean, the sums stay small enough for single precision.
    table = pad((maps - overall[:, None, None]).cumsum(1).cumsum(2), (1, 0, 1, 0))
    xyxy = xyxy.clamp(0, 1)
    corners = torch.stack([xyxy[:, pair] for pair in ([0, 1], [2, 3], [0, 3], [2, 1])])
    sums = grid_sample(table[None], 2 * corners[None] - 1, align_corners=True)[0]
    cells = (xyxy[:, 2] - xyxy[:, 0]) * (xyxy[:, 3] - xyxy[:, 1]) * maps.shape[1] * maps.shape[2]
    return overall + ((sums[:, 0] + sums[:, 1] - sums[:, 2] - sums[:, 3]) / cells.clamp(min=0.1)).T
