"""Texture by how fine it is and which way it runs: Gabor filters and the Fourier spectrum."""

import numpy as np

from export.features.region import Columns, Region
from export.graphs.ops import Var, floats, ints, op, ratio, reshape, shape_of, squared, to_float, total

GABOR_SIDE, GABOR_SCALES, GABOR_DEGREES = 128, 4, (0, 36, 72, 108, 144)
GABOR_CYCLES_PER_PX, GABOR_SIGMA, GABOR_REACH = 0.25, 2.25, 7
RINGS = SECTORS = 3


def gabor(region: Region) -> Columns:
    """Mean and deviation of the response's magnitude, at four scales and five orientations."""
    size = ints([region.patches, 1, GABOR_SIDE, GABOR_SIDE])
    grey, cover = (op.resize(x, None, None, size, mode="linear") for x in (region.centred_grey, region.mask))
    kernels = _gabor_kernels()
    bank = floats(
        np.concatenate([kernels.real - kernels.real.mean(axis=(2, 3), keepdims=True), kernels.imag])
    )
    means, deviations = [], []
    for _ in range(GABOR_SCALES):
        responses = op.conv(op.pad(grey, ints([0, 0, GABOR_REACH, GABOR_REACH] * 2), mode="reflect"), bank)
        power = total(reshape(squared(responses), region.patches, 2, len(kernels), -1), [1])
        magnitude, weights = op.sqrt(power), reshape(cover, region.patches, 1, -1)
        weights = ratio(weights, total(weights, [2], keep=True))
        means.append(total(op.mul(magnitude, weights), [2], keep=True))
        deviations.append(op.sqrt(total(op.mul(squared(op.sub(magnitude, means[-1])), weights), [2])))
        grey, cover = (op.average_pool(x, kernel_shape=[2, 2], strides=[2, 2]) for x in (grey, cover))
    return Columns.of(
        {"mean": op.concat(means, axis=1), "deviation": op.concat(deviations, axis=1)},
        "Gabor {statistic} {part}",
        [f"scale {scale + 1} {degrees}°" for scale in range(GABOR_SCALES) for degrees in GABOR_DEGREES],
    )


def _gabor_kernels() -> np.ndarray:
    """Complex: orientations x 1 x side x side."""
    y, x = np.indices((2 * GABOR_REACH + 1,) * 2) - GABOR_REACH
    theta = np.radians(GABOR_DEGREES).reshape(-1, 1, 1, 1)
    envelope = np.exp(-(x**2 + y**2) / (2 * GABOR_SIGMA**2)) / (2 * np.pi * GABOR_SIGMA**2)
    return envelope * np.exp(2j * np.pi * GABOR_CYCLES_PER_PX * (x * np.cos(theta) + y * np.sin(theta)))


def fourier(region: Region) -> Columns:
    """The share of the power in three rings and three sectors, and the logarithm of its mean."""
    bands = _bands(*shape_of(region.mask)[2:])
    power = reshape(_half_spectrum(region.centred_grey), region.patches, -1)
    sums = op.matmul(power, to_float(op.const(bands)))
    disc = total(op.slice(sums, ints([0]), ints([RINGS]), ints([1])), [1], keep=True)
    level = op.log(op.add(op.div(disc, floats(bands[:, :RINGS].sum())), floats(1)))
    names = [f"Fourier ring {ring + 1}" for ring in range(RINGS)]
    names += [f"Fourier sector {180 * at // SECTORS}-{180 * (at + 1) // SECTORS}°" for at in range(SECTORS)]
    return Columns(op.concat([ratio(sums, disc), level], axis=1), [*names, "Fourier log mean power"])


def _half_spectrum(grey: Var) -> Var:
    """Power at the frequencies of `rfft2`, by matrix products: many runtimes lack ONNX's own DFT."""
    height, width = shape_of(grey)[2:]
    down = np.exp(-2j * np.pi * np.outer(np.fft.fftfreq(height), np.arange(height)))
    across = np.exp(-2j * np.pi * np.outer(np.arange(width), np.fft.rfftfreq(width)))
    real, imaginary = op.matmul(grey, floats(across.real)), op.matmul(grey, floats(across.imag))
    cosines, sines = floats(down.real), floats(down.imag)
    return op.add(
        squared(op.sub(op.matmul(cosines, real), op.matmul(sines, imaginary))),
        squared(op.add(op.matmul(cosines, imaginary), op.matmul(sines, real))),
    )


def _bands(height: int, width: int) -> np.ndarray:
    """How often each frequency counts in each ring and sector: twice where its mirror image was left out."""
    down, across = np.meshgrid(np.fft.fftfreq(height), np.fft.rfftfreq(width), indexing="ij")
    radius, direction = np.hypot(down, across).ravel(), np.degrees(np.arctan2(down, across)).ravel() % 180
    ring = np.minimum(radius * 2 * RINGS, RINGS - 1).astype(int)
    sector = (direction * SECTORS / 180).astype(int)
    times = np.where((across > 0) & (across < 0.5), 2, 1).ravel() * ((radius > 0) & (radius <= 0.5))
    return (np.hstack([np.eye(RINGS)[ring], np.eye(SECTORS)[sector]]) * times[:, None]).astype(np.uint8)
