"""The histogram of oriented gradients."""

from itertools import product
from typing import Annotated

import numpy as np
from pydantic import Field

from export.features.counting import counts
from export.features.region import Columns, Region
from export.graphs.ops import Var, floats, ints, op, reshape, shape_of, squared, total, window

BINS = 9  # over 180°
CLIP = 0.2
CORNERS = ("top left", "top right", "bottom left", "bottom right")


def hog(region: Region, cells: Annotated[int, Field(ge=2, le=16)] = 3) -> Columns:
    """Over `cells` x `cells` cells in overlapping blocks of four, each normalised by L2-Hys."""
    histograms = reshape(_cell_histograms(region, cells), region.patches, cells**2, BINS)
    places = list(product(range(cells - 1), repeat=2))
    members = [
        [(row + down) * cells + column + right for down in (0, 1) for right in (0, 1)]
        for row, column in places
    ]
    blocks = reshape(op.gather(histograms, ints(members), axis=1), region.patches, len(places), 4 * BINS)
    values = _unit(op.min([_unit(blocks), floats(CLIP)]))
    names = [
        f"HOG block {row + 1},{column + 1} {corner} {180 * at // BINS}°"
        for (row, column), corner, at in product(places, CORNERS, range(BINS))
    ]
    return Columns(reshape(values, region.patches, len(names)), names)


def _cell_histograms(region: Region, cells: int) -> Var:
    """The background is black, so the outline counts and what lay behind the fruit does not."""
    grey, (height, width) = op.mul(region.grey, region.mask), shape_of(region.mask)[2:]
    down = op.sub(window(grey, 2, 0, height - 2, width), window(grey, 0, 0, height - 2, width))
    right = op.sub(window(grey, 0, 2, height, width - 2), window(grey, 0, 0, height, width - 2))
    down, right = op.pad(down, ints([0, 0, 1, 0] * 2)), op.pad(right, ints([0, 0, 0, 1] * 2))
    tall, wide = height // cells, width // cells
    down, right = (window(each, 0, 0, tall * cells, wide * cells) for each in (down, right))

    # An arctangent runs from -90° to 90°, over one more slot than there are bins; `folding` joins them.
    slots = BINS + 1
    direction = op.atan(op.div(down, op.add(right, floats(1e-9))))
    slot = op.floor(op.mul(direction, floats(BINS / np.pi)))
    row_start = floats((np.arange(tall * cells) // tall * cells * slots)[:, None])
    cell_start = op.add(row_start, floats(np.arange(wide * cells) // wide * slots + slots // 2))
    votes = counts(op.add(slot, cell_start), op.sqrt(op.add(squared(down), squared(right))), cells**2 * slots)
    folding = np.eye(BINS)[(np.arange(slots) - slots // 2) % BINS] / (tall * wide)
    return op.matmul(reshape(votes, -1, slots), floats(folding))


def _unit(blocks: Var) -> Var:
    return op.div(blocks, op.sqrt(op.add(total(squared(blocks), [2], keep=True), floats(1e-10))))
