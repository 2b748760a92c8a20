"""Statistics of colour channels."""

import numpy as np

from export.features.counting import entropy, shares
from export.features.region import Columns, Region
from export.graphs.ops import Var, floats, op, reshape, total


def colour_moments(region: Region) -> Columns:
    """Mean, deviation, skewness, kurtosis and entropy of red, green and blue."""
    histograms = shares(region.rgb, region.mask, 256)
    statistics = {**moments(histograms), "entropy": entropy(histograms)}
    values = op.concat([reshape(each, region.patches, 3, 1) for each in statistics.values()], axis=2)
    names = [f"{channel} {name}" for channel in "RGB" for name in statistics]
    return Columns(reshape(values, region.patches, len(names)), names)


def moments(histograms: Var) -> dict[str, Var]:
    """Population moments of 256-bin histograms. A flat region has skewness and kurtosis 0."""
    levels = floats(np.arange(256))
    mean = total(op.mul(histograms, levels), [-1], keep=True)
    offset = op.sub(levels, mean)
    second, third, fourth = (total(op.mul(histograms, op.pow(offset, floats(n))), [-1]) for n in (2, 3, 4))
    variance = op.max([second, floats(1e-9)])
    return {
        "mean": total(mean, [-1]),
        "deviation": op.sqrt(second),
        "skewness": op.div(third, op.pow(variance, floats(1.5))),
        "kurtosis": op.div(fourth, op.mul(variance, variance)),
    }
