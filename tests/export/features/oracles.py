"""The features as scikit-image, SciPy and OpenCV give them: the tests' oracles and the benchmark's peer."""

from functools import cache

import cv2
import numpy as np
from scipy import ndimage, stats
from skimage import color, feature, filters, measure


def grey_of(rgb):
    return ((rgb @ np.float32([299, 587, 114]) + 500) / 1000).astype(np.uint8)


def level_shares(values):
    return np.bincount(values, minlength=256) / len(values)


def cooccurrences(rgb, mask, levels, step):
    """scikit-image knows no masks, so the outside is given a level of its own, which is then dropped."""
    quantised = np.where(mask, grey_of(rgb).astype(np.uint16) * levels // 256, levels)
    straight = feature.graycomatrix(quantised, [step], np.radians([0, 90]), levels + 1, symmetric=True)
    slanted = feature.graycomatrix(
        quantised, [step * 2**0.5], np.radians([45, 135]), levels + 1, symmetric=True
    )
    return np.concatenate([straight, slanted], axis=3)[:levels, :levels, :, [0, 2, 1, 3]]


def haralick(rgb, mask, step):
    matrices = cooccurrences(rgb, mask, 32, step)
    names = ("ASM", "contrast", "correlation", "homogeneity", "entropy")
    return np.stack([feature.graycoprops(matrices, name)[0] for name in names], axis=1) / [
        1,
        1,
        1,
        1,
        np.log(2),
    ]


def dark(rgb, mask):
    grey = grey_of(rgb)
    return mask & (grey <= grey[mask].mean())


def centred(rgb, mask):
    grey = grey_of(rgb)
    return (grey - np.round(grey[mask].mean())) * mask


ORACLES = {}


def oracle(function):
    ORACLES[function.__name__.replace("_", "-")] = function
    return function


@oracle
def mean_rgb(rgb, mask):
    return rgb[mask].mean(axis=0)


@oracle
def mean_hsv(rgb, mask):
    hue, saturation, value = color.rgb2hsv(rgb)[mask].T
    return [stats.circmean(hue, 0.5, -0.5), saturation.mean(), value.mean()]


@oracle
def mean_lab(rgb, mask):
    return color.rgb2lab(rgb)[mask].mean(axis=0)


@oracle
def colour_statistics(rgb, mask):
    channels = np.dstack([rgb, color.rgb2lab(rgb)[..., 1:]])
    rows, columns = ((slice(None, n // 2), slice(n // 2, None)) for n in mask.shape)
    quadrants = [channels[r, c][mask[r, c]] for r in rows for c in columns]
    return [np.stack([each.mean(axis=0), each.std(axis=0)], axis=1) for each in quadrants]


@oracle
def colour_moments(rgb, mask):
    return [
        [
            x.mean(),
            x.std(),
            stats.skew(x),
            stats.kurtosis(x, fisher=False),
            stats.entropy(level_shares(x), base=2),
        ]
        for x in rgb[mask].T.astype(int)
    ]


@oracle
def hue_histogram(rgb, mask):
    hues = color.rgb2hsv(rgb)[mask][:, 0] + 1e-9  # a hue on an edge belongs to the bin above
    return np.histogram(hues, 25, (0, 1))[0] / mask.sum()


@oracle
def grey_histogram(rgb, mask):
    x = grey_of(rgb)[mask].astype(int)
    return [
        x.mean(),
        x.std(),
        stats.skew(x),
        (level_shares(x) ** 2).sum(),
        stats.entropy(level_shares(x), base=2),
    ]


@oracle
def glcm(rgb, mask):
    return [haralick(rgb, mask, step) for step in (1, 2)]


@oracle
def glcm_summary(rgb, mask):
    statistics = haralick(rgb, mask, 5)
    return np.stack([statistics.mean(axis=0), np.ptp(statistics, axis=0)], axis=1)


@oracle
def bglam(rgb, mask):
    aura = cooccurrences(rgb, mask, 9, 1).sum(axis=(2, 3))
    return (aura / aura.sum())[np.triu_indices(9)]


@oracle
def gabor(rgb, mask):
    grey, cover = (cv2.resize(x.astype(float), (128, 128)) for x in (centred(rgb, mask), mask))
    values = []
    for _ in range(4):
        for theta in np.radians(range(0, 180, 36)):
            kernel = filters.gabor_kernel(0.25, theta, sigma_x=2.25, sigma_y=2.25, n_stds=5)
            kernel = kernel[tuple(slice(n // 2 - 7, n // 2 + 8) for n in kernel.shape)]
            parts = (kernel.real - kernel.real.mean(), kernel.imag)
            magnitude = np.hypot(*(cv2.filter2D(grey, -1, part) for part in parts))
            mean = np.average(magnitude, weights=cover)
            values += [mean, np.sqrt(np.average((magnitude - mean) ** 2, weights=cover))]
        grey, cover = (measure.block_reduce(x, 2, np.mean) for x in (grey, cover))
    return values


@cache
def frequency_bands(size):
    down, across = np.meshgrid(*map(np.fft.fftfreq, size), indexing="ij")
    radius, degrees = np.hypot(down, across), np.degrees(np.arctan2(down, across)) % 180
    disc = (radius > 0) & (radius <= 0.5)
    return disc, np.digitize(radius[disc], [1 / 6, 2 / 6]), np.digitize(degrees[disc], [60, 120])


@oracle
def fourier(rgb, mask):
    disc, rings, sectors = frequency_bands(mask.shape)
    power = np.abs(np.fft.fft2(centred(rgb, mask))[disc]) ** 2
    shares = [np.bincount(band, power) / power.sum() for band in (rings, sectors)]
    return [*shares[0], *shares[1], np.log1p(power.mean())]


@oracle
def hog(rgb, mask):
    return feature.hog(grey_of(rgb) * mask, 9, [n // 3 for n in mask.shape], (2, 2))


@oracle
def shape(rgb, mask):
    figure = dark(rgb, mask)
    found = measure.regionprops(figure.astype(int))[0]
    perimeter, (height, width) = (figure & ~ndimage.binary_erosion(figure)).sum(), found.image.shape
    return [
        *(found.area, *found.centroid, found.orientation, perimeter),
        *(4 * np.pi * found.area / perimeter**2, width / height, found.euler_number),
        *found.image.mean(axis=1).repeat(10).reshape(10, -1).mean(axis=1),
        *found.image.mean(axis=0).repeat(10).reshape(10, -1).mean(axis=1),
    ]


@oracle
def rst(rgb, mask):
    hu = cv2.HuMoments(cv2.moments(dark(rgb, mask).astype(np.uint8), binaryImage=True)).ravel()
    return np.sign(hu) * np.log10(1 + np.abs(hu) / 1e-12)


@oracle
def palette(rgb, mask):
    """Each block of pixels that lies wholly in the mask adds to the eight bins around it."""
    step = max(1, len(mask) // 32)
    mask = measure.block_reduce(mask, step, np.all)
    red, green, blue = measure.block_reduce(rgb, (step, step, 1), np.mean)[mask].T
    light = red + green + blue
    places = [
        np.interp((red - green) / (light + 24), (-0.25, 0.7), (0, 11)),
        np.interp((red + green - 2 * blue) / (light + 24), (-0.3, 0.95), (0, 7)),
        np.interp(light / 3, (20, 220), (0, 2)),
    ]
    votes = np.zeros((13, 9, 4))
    for corner in np.ndindex(2, 2, 2):
        bins = np.floor(places) + np.reshape(corner, (3, 1))
        np.add.at(votes, tuple(bins.astype(int)), (1 - np.abs(bins - places)).prod(axis=0))
    return np.sqrt(votes[:-1, :-1, :-1] / mask.sum())
