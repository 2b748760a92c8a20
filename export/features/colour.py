"""Statistics of colour channels, and of grey."""

from typing import Annotated

import numpy as np
from pydantic import Field

from export.features.counting import entropy, shares
from export.features.region import Columns, Region
from export.features.spaces import hsv, lab
from export.graphs.ops import Var, angle, floats, ints, op, ratio, reshape, shape_of, squared, total

QUADRANTS = ("top left", "top right", "bottom left", "bottom right")


def mean_rgb(region: Region) -> Columns:
    """Mean red, green and blue."""
    return Columns(region.mean(region.rgb), ["mean R", "mean G", "mean B"])


def mean_hsv(region: Region) -> Columns:
    """Mean hue, saturation and value. Hue wraps at red, so its mean is circular, from -0.5 to 0.5."""
    hue, saturation, value = hsv(region.rgb, turn=2 * np.pi)
    turns = op.div(angle(region.mean(op.sin(hue)), region.mean(op.cos(hue))), floats(2 * np.pi))
    return Columns.of({"H": turns, "S": region.mean(saturation), "V": region.mean(value)}, "mean {statistic}")


def mean_lab(region: Region) -> Columns:
    """Mean CIE L*, a* and b*."""
    return Columns(region.mean(lab(region.rgb)), ["mean L*", "mean a*", "mean b*"])


def colour_statistics(region: Region) -> Columns:
    """Mean and deviation of R, G, B, a* and b* in each quadrant."""
    channels = op.concat([region.rgb, op.slice(lab(region.rgb), ints([1]), ints([3]), ints([1]))], axis=1)
    down, across = (np.eye(2)[(np.arange(n) >= n // 2).astype(int)] for n in shape_of(region.mask)[2:])

    def sums(values: Var) -> Var:
        return op.matmul(op.matmul(floats(down.T), op.mul(values, region.mask)), floats(across))

    area = sums(region.mask)
    mean = ratio(sums(channels), area)
    offsets = op.sub(channels, op.matmul(op.matmul(floats(down), mean), floats(across.T)))
    statistics = {"mean": mean, "deviation": op.sqrt(ratio(sums(squared(offsets)), area))}
    return Columns.of(
        {name: op.transpose(values, perm=[0, 2, 3, 1]) for name, values in statistics.items()},
        "{part} {statistic}",
        [f"{quadrant} {channel}" for quadrant in QUADRANTS for channel in ("R", "G", "B", "a*", "b*")],
    )


def hue_histogram(region: Region, bins: Annotated[int, Field(ge=2, le=360)] = 25) -> Columns:
    """The share of the pixels in each of so many equal spans of hue."""
    histogram = shares(hsv(region.rgb, turn=bins)[0], region.mask, bins)
    names = [f"hue {360 * number / bins:.0f}-{360 * (number + 1) / bins:.0f}°" for number in range(bins)]
    return Columns(reshape(histogram, region.patches, bins), names, common_scale=True)


def colour_moments(region: Region) -> Columns:
    """Mean, deviation, skewness, kurtosis and entropy of red, green and blue."""
    histograms = shares(region.rgb, region.mask, 256)
    return Columns.of({**moments(histograms), "entropy": entropy(histograms)}, "{part} {statistic}", "RGB")


def grey_histogram(region: Region) -> Columns:
    """Mean, deviation, skewness, energy and entropy of the grey levels."""
    histogram = shares(region.grey, region.mask, 256)
    statistics = {
        **moments(histogram),
        "energy": total(squared(histogram), [-1]),
        "entropy": entropy(histogram),
    }
    del statistics["kurtosis"]
    return Columns.of(statistics, "grey {statistic}")


def moments(histograms: Var) -> dict[str, Var]:
    """Population moments of histograms of levels. A flat region has skewness and kurtosis 0."""
    levels = floats(np.arange(shape_of(histograms)[-1]))
    mean = total(op.mul(histograms, levels), [-1], keep=True)
    offset = op.sub(levels, mean)
    spread = op.mul(histograms, squared(offset))
    variance = total(spread, [-1])
    deviation = op.sqrt(variance)
    return {
        "mean": total(mean, [-1]),
        "deviation": deviation,
        "skewness": ratio(total(op.mul(spread, offset), [-1]), op.mul(variance, deviation)),
        "kurtosis": ratio(total(op.mul(spread, squared(offset)), [-1]), squared(variance)),
    }
