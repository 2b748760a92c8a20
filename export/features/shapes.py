"""The form of a binary object: the region's darker part, or its outline."""

from typing import Literal

import numpy as np

from export.features.region import Columns, Region
from export.graphs.ops import (
    Var,
    angle,
    doubles,
    floats,
    ints,
    op,
    ratio,
    reshape,
    shape_of,
    squared,
    to_float,
    total,
    window,
)

BANDS = 10

Of = Literal["dark", "outline"]  # the pixels at or below the region's mean grey, or all of its mask


def shape(region: Region, of: Of = "dark") -> Columns:
    """Area, centroid, orientation, perimeter, thinness, aspect, Euler number, and twenty projections."""
    figure = _figure(region, of)
    moments = _Moments(figure)
    area, (perimeter, euler) = to_float(moments.area), _boundary(figure)
    slant, stretch = op.add(moments[1, 1], moments[1, 1]), op.sub(moments[2, 0], moments[0, 2])
    (height, rows), (width, columns) = _bands(total(figure, [3])), _bands(total(figure, [2]))
    single = Columns.of(
        {
            "area": area,
            "centroid row": to_float(moments.centroid[0]),
            "centroid column": to_float(moments.centroid[1]),
            "orientation": op.mul(angle(to_float(slant), to_float(stretch)), floats(0.5)),
            "perimeter": perimeter,
            "thinness": ratio(op.mul(area, floats(4 * np.pi)), squared(perimeter)),
            "aspect": ratio(width, height),
            "Euler number": euler,
        }
    )
    filled = ratio(op.concat([rows, columns], axis=1), op.mul(op.mul(height, width), floats(1 / BANDS)))
    names = [f"{way} projection {band + 1}" for way in ("row", "column") for band in range(BANDS)]
    return Columns(op.concat([single.values, filled], axis=1), single.names + names)


def rst(region: Region, of: Of = "dark") -> Columns:
    """Hu's seven invariants to rotation, scale and translation, on a signed logarithmic scale."""
    moments = _Moments(_figure(region, of))

    def mix(*terms: tuple[float, Var]) -> Var:
        first, second = (op.mul(doubles(factor), term) for factor, term in terms)
        return op.add(first, second)

    xx, xy, yy = moments[0, 2], moments[1, 1], moments[2, 0]
    xxx, xxy, xyy, yyy = moments[0, 3], moments[1, 2], moments[2, 1], moments[3, 0]
    a, b, c, d = op.add(xxx, xyy), op.add(xxy, yyy), mix((1, xxx), (-3, xyy)), mix((3, xxy), (-1, yyy))
    aa, bb, stretch = squared(a), squared(b), op.sub(xx, yy)
    real, imaginary = op.mul(a, mix((1, aa), (-3, bb))), op.mul(b, mix((3, aa), (-1, bb)))  # of (a + ib)³
    invariants = [
        op.add(xx, yy),
        mix((1, squared(stretch)), (4, squared(xy))),
        op.add(squared(c), squared(d)),
        op.add(aa, bb),
        op.add(op.mul(c, real), op.mul(d, imaginary)),
        mix((1, op.mul(stretch, op.sub(aa, bb))), (4, op.mul(xy, op.mul(a, b)))),
        op.sub(op.mul(d, real), op.mul(c, imaginary)),
    ]
    values = to_float(op.mul(op.concat(invariants, axis=1), doubles(1e12)))
    digits = op.mul(op.log(op.add(op.abs(values), floats(1))), floats(1 / np.log(10)))
    return Columns(op.mul(op.sign(values), digits), [f"Hu {number + 1}" for number in range(7)])


def _figure(region: Region, of: Of) -> Var:
    if of == "outline":
        return region.mask
    # Sums of one row are exact in float32 and those of a whole crop are not, so the rest is in doubles.
    grey, area = (
        total(op.cast(total(each, [3], keep=True), to=np.float64), [2], keep=True)
        for each in (op.mul(region.grey, region.mask), region.mask)
    )
    mean = to_float(op.div(grey, op.add(area, doubles(1e-30))))
    return op.mul(to_float(op.less_or_equal(region.grey, mean)), region.mask)


class _Moments:
    """In doubles, for each patch. Indexed by powers of row and column, they are central and scale-free."""

    def __init__(self, figure: Var) -> None:
        patches = shape_of(figure)[0]
        self.area = op.cast(total(figure, [2, 3]), to=np.float64)
        area = reshape(op.max([self.area, doubles(1)]), patches, 1, 1)
        self.centroid, powers = [], []
        # Columns' powers are laid out already turned: old runtimes fail on a product of transposed doubles.
        for across, layout, axis in ((3, (patches, 1, -1), 1), (2, (patches, -1, 1), 2)):
            profile = op.cast(total(figure, [across]), to=np.float64)
            places = doubles(np.arange(shape_of(profile)[2]))
            self.centroid.append(op.div(total(op.mul(profile, places), [2], keep=True), area))
            offsets = reshape(op.div(op.sub(places, self.centroid[-1]), op.sqrt(area)), *layout)
            ones, squares = doubles(np.ones(shape_of(offsets))), squared(offsets)
            powers.append(op.concat([ones, offsets, squares, op.mul(squares, offsets)], axis=axis))
        pixels = op.cast(op.squeeze(figure, ints([1])), to=np.float64)
        table = op.matmul(op.matmul(powers[0], pixels), powers[1])
        self._table = reshape(op.div(table, area), patches, 16)

    def __getitem__(self, powers: tuple[int, int]) -> Var:
        return op.gather(self._table, ints([4 * powers[0] + powers[1]]), axis=1)


def _boundary(figure: Var) -> tuple[Var, Var]:
    """The pixels that touch the background along a side, and the number of objects less their holes."""
    height, width = shape_of(figure)[2:]
    padded = op.pad(figure, ints([0, 0, 1, 1] * 2))

    def beside(down: int, right: int) -> Var:
        return window(padded, 1 + down, 1 + right, height, width)

    up, left = beside(-1, 0), beside(0, -1)
    inner = op.min([up, left, beside(1, 0), beside(0, 1)])
    # In reading order, a pixel with no earlier neighbour starts an object, and one between two that do
    # not touch joins them or closes a hole.
    from_left, from_right = op.max([left, beside(-1, -1)]), beside(-1, 1)
    change = op.mul(op.sub(floats(1), up), op.sub(floats(1), op.add(from_left, from_right)))
    return total(op.sub(figure, op.mul(figure, inner)), [2, 3]), total(op.mul(figure, change), [2, 3])


def _bands(profile: Var) -> tuple[Var, Var]:
    """From the pixels in each row (patches x 1 x rows): the rows spanned, and the pixels in each band."""
    length = shape_of(profile)[2]
    occupied, places = op.sign(profile), np.arange(length)
    end = op.reduce_max(op.mul(occupied, floats(places + 1)), axes=[2])
    start = op.sub(floats(length), op.reduce_max(op.mul(occupied, floats(length - places)), axes=[2]))
    span = op.relu(op.sub(end, start))
    edges = op.add(start, op.mul(span, floats(np.linspace(0, 1, BANDS + 1)[:, None])))
    before = total(op.mul(op.clip(op.sub(edges, floats(places)), floats(0), floats(1)), profile), [2])
    return total(span, [2]), op.matmul(before, floats(np.diff(np.eye(BANDS + 1))))
