"""What blemishes are judged by, taken from the network that the grader runs anyway."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import spox

from export.features.learnt import central_weights, covariances, covers_of
from export.graphs.ops import Var, floats, ints, op, ratio, reshape, shape_of, squared, total
from export.training.extractor import Extractor

MAP_PX = 4  # of the crop, for each point of the map of damage
MOST_CELLS = 40  # across; a larger crop is judged in cells of twice the size, to save time
LOCAL = "blocks.3.1", "blocks.2.2", "blocks.1.1", "blocks.0.0"
OVERALL = "blocks.2.0.inner", "blocks.2.2.inner", "blocks.3.1.inner", "blocks.4.0.inner"
TEXTURE = "blocks.2.2", "blocks.3.1"
CENTRE_SPREAD = 0.24  # of the crop's side
NO_OUTLINE = -1
DARKNESS = 16  # added before a logarithm, so that noise in near-black pixels has no colour


@dataclass(frozen=True)
class Signs:
    layers: list[Var]  # maps of 1 x channels x height x width, from the coarsest to a value for each cell
    cover: Var  # the share of each point of the map that is inside the mask
    look: Var  # one vector for the whole fruit
    misshape: Var  # 0 for an ellipse, or `NO_OUTLINE`

    @classmethod
    def of(cls, extractor: Extractor) -> "Signs":
        """If it has no network, colours and their contrasts must do."""
        region, network, rule = extractor.whole, extractor.network, extractor.rule
        assert region is not None
        assert rule is not None
        covers, lit = covers_of(region.mask), op.mul(region.rgb, region.mask) if rule.masked else region.rgb
        cell_px = MAP_PX if rule.width <= MOST_CELLS * MAP_PX else 2 * MAP_PX
        colour = _colour(lit, covers, cell_px)
        cells = shape_of(colour)[2]
        if network:
            local, overall = ([network[name] for name in names] for names in (LOCAL, OVERALL))
        else:
            local = overall = [_contrast(lit, covers, px) for px in (4 * MAP_PX, 2 * MAP_PX, MAP_PX)]

        def central(maps: Var) -> Var:
            _, channels, side, _ = shape_of(maps)
            means = op.matmul(reshape(maps, 1, channels, -1), central_weights(covers[side], CENTRE_SPREAD))
            return reshape(means, 1, channels)

        local = [_shrunk(maps, 2) if shape_of(maps)[2] > cells else maps for maps in local]
        layers = [reshape(central(colour), 1, 3, 1, 1), *local, op.concat([colour, covers[cells]], axis=1)]
        look = [*map(central, overall)]
        if network and not rule.masked:  # means alone would be much about the background
            look += [covariances(network[name], covers[shape_of(network[name])[2]]) for name in TEXTURE]
        cover = covers[math.ceil(rule.height / MAP_PX)]
        return cls(layers, cover, reshape(op.concat(look, axis=1), -1), _misshape(cover))

    @property
    def named(self) -> dict[str, Var]:
        layers = {f"layer {number}": layer for number, layer in enumerate(self.layers)}
        return layers | {"cover": self.cover, "look": self.look, "outline": self.misshape}

    def as_inputs(self) -> "Signs":
        """For a graph that is given them, and so need not run the network again."""
        *layers, cover, look, misshape = (spox.argument(each.unwrap_tensor()) for each in self.named.values())
        return Signs(layers, cover, look, misshape)

    @property
    def cells(self) -> Var:
        """Every layer's channels, for each cell. The last is the share that is inside the mask."""
        return op.concat([_enlarged_by_steps(self.layers[i:]) for i in range(len(self.layers))], axis=1)


def enlarged(maps: Var, like: Var) -> Var:
    size = shape_of(like)[2:]
    if shape_of(maps)[2:] == size:
        return maps
    return op.resize(maps, sizes=ints([*shape_of(maps)[:2], *size]), mode="linear")


def _enlarged_by_steps(layers: list[Var]) -> Var:
    maps = layers[0]
    for finer in layers[1:]:
        maps = enlarged(maps, finer)
    return maps


def _shrunk(planes: Var, times: int) -> Var:
    return op.average_pool(planes, kernel_shape=[times] * 2, strides=[times] * 2, ceil_mode=1)


def _pooled(planes: Var, covers: Mapping[int, Var], px: int) -> Var:
    """The mean over the part of each square that is inside the mask."""
    means = _shrunk(planes, px)
    return ratio(means, covers[shape_of(means)[2]])


def _colour(lit: Var, covers: Mapping[int, Var], px: int) -> Var:
    return op.log(op.add(_pooled(lit, covers, px), floats(DARKNESS)))


def _contrast(lit: Var, covers: Mapping[int, Var], px: int) -> Var:
    """Each square's colour, and how far its mean square exceeds that."""
    spread = op.sqrt(_pooled(squared(lit), covers, px))
    colour = _colour(lit, covers, px)
    excess = op.sub(op.log(op.add(spread, floats(DARKNESS))), colour)
    return op.concat([colour, op.sqrt(op.add(op.relu(excess), floats(1e-3)))], axis=1)


def _misshape(cover: Var) -> Var:
    """An ellipse is the most compact shape of its area and spread. A half disc exceeds it by 0.06."""
    height, width = shape_of(cover)[2:]
    y, x = np.indices((height, width)).reshape(2, -1) - [[height / 2], [width / 2]]
    cells = reshape(cover, 1, -1)
    area = op.max([total(cells, [0, 1]), floats(1)])
    middle, squares = (
        op.div(op.matmul(cells, floats(np.transpose(terms))), area)
        for terms in ([x, y], [x * x, x * y, x * y, y * y])
    )
    spread = op.sub(squares, reshape(op.matmul(op.transpose(middle), middle), 1, 4))
    xx, xy, _, yy = op.split(spread, outputs_count=4, axis=1)
    determinant = op.sub(op.mul(xx, yy), squared(xy))
    excess = op.sub(
        op.div(op.mul(op.sqrt(op.relu(reshape(determinant))), floats(4 * np.pi)), area), floats(1)
    )
    has_outline = op.less(area, floats(height * width - 0.5))
    return op.where(has_outline, op.relu(excess), floats(NO_OUTLINE))
