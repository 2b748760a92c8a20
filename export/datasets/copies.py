"""Finding photos that are one picture: turned, shifted, mirrored, cropped, recoloured or saved again.

Corners that look alike suggest a pair, and how to lay one on the other. Their grain must then agree
everywhere, which that of two fruit of one shape, or on one tablecloth, does not.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from edge.progress import progress
from export.datasets.grain import PADDING, Grain

LEAST_HASHES, MOST_HASHES, ALL_HASHES = 12, 64, 80_000  # a large set shares out the last
MANY_CODES = 500_000
MOST_BITS_APART = 64  # of a code's 256
MOST_MISSES, ALL_MISSES = 6, 2000  # pairs are tried until so many have failed: of one photo, and in all

BEST_MATCHES, LEAST_MATCHES = 40, 5
MOST_ZOOM = 2.5
LEAST_OVERLAP = 0.3  # of the narrower view

CELL_PX = 8
FAINT = 30.0  # a cell with this much variance counts half, since noise does not repeat
LEAST_CELLS = 15
AGREEMENT = 0.5  # a correlation; separate fruit reach about 0.3
SPOT_PX = 12
AT_THE_WORST_SPOT = 0.55  # of that; less, and something else lies there

_BITS_SET = np.array([byte.bit_count() for byte in range(256)], np.uint8)


def copy_pairs(grains: Sequence[Grain]) -> np.ndarray:
    """Enough pairs to tie each photo to its copies."""
    allowed, left = np.clip(2 * ALL_MISSES // len(grains), 1, MOST_MISSES), ALL_MISSES
    tied, misses, pairs = DisjointSet(range(len(grains))), [0] * len(grains), []
    suggested = _suggested(grains)
    for first, second, mirrored in progress(suggested, "Checking likely copies", len(suggested)):
        if min(misses[first], misses[second]) >= allowed or tied.connected(first, second):
            continue
        if is_copy(grains[first], grains[second], mirrored):
            tied.merge(first, second)
            pairs.append((first, second))
            left += 1  # a set with many copies is worth a longer search
        else:
            misses[first] += 1
            misses[second] += 1
            if not (left := left - 1):
                break
    return np.array(pairs, int).reshape(-1, 2)


def is_copy(first: Grain, second: Grain, mirrored: bool) -> bool:
    move = _rough_move(first, second, mirrored)
    if move is None or not 1 / MOST_ZOOM < (zoom := abs(np.linalg.det(move[:, :2])) ** 0.5) < MOST_ZOOM:
        return False
    coarse, fine = first.pattern, second.pattern
    if zoom < 1:
        coarse, fine, move, zoom = fine, coarse, cv2.invertAffineTransform(move), 1 / zoom
    try:
        laid = _laid_on(coarse, fine, move)
    except cv2.error:  # which is how it says that the two do not line up
        return False
    shared = (np.minimum(coarse, laid) > PADDING).view(np.uint8)
    shared = cv2.erode(shared, np.ones((11, 11), np.uint8), borderValue=0)
    narrower = min(cv2.countNonZero(coarse), cv2.countNonZero(fine) / zoom**2)
    return cv2.countNonZero(shared) >= LEAST_OVERLAP * narrower and _agree(coarse, laid, shared)


def _suggested(grains: Sequence[Grain]) -> list[tuple[int, int, bool]]:
    """Pairs of photos and whether one is mirrored, by how many corners they seem to share."""
    codes = np.concatenate([each.codes for each in grains], axis=1).reshape(-1, 32)
    if not len(codes):
        return []
    count = len(grains)
    owners = np.tile(np.repeat(np.arange(count), [len(each.corners) for each in grains]), 2)
    met, votes = [], []
    for first, second in _collisions(codes, np.clip(ALL_HASHES // count, LEAST_HASHES, MOST_HASHES)):
        # The first is the earlier, so it is mirrored only if both are.
        kept = (first < len(codes) // 2) & (owners[first] != owners[second])
        first, second = first[kept], second[kept]
        closeness = MOST_BITS_APART - _bits_apart(codes.take(first, axis=0), codes.take(second, axis=0))
        first, second = first[closeness > 0], second[closeness > 0]
        low, high = np.minimum(owners[first], owners[second]), np.maximum(owners[first], owners[second])
        met.append((low * count + high) * 2 + (second >= len(codes) // 2))
        votes.append(closeness[closeness > 0])
    pairs, which = np.unique(np.concatenate(met), return_inverse=True)
    tally, ends = np.bincount(which, np.concatenate(votes)), np.array(np.divmod(pairs // 2, count))
    # Round fruit share corners with hundreds of others, so a pair must stand out from its photos' others.
    in_all = np.bincount(ends.ravel(), np.tile(tally, 2))[ends].mean(axis=0)
    pairs = pairs[np.argsort(-tally / in_all**0.75, kind="stable")[: 20 * count + ALL_MISSES]]
    return [(*divmod(pair // 2, count), pair % 2 == 1) for pair in pairs.tolist()]


def _collisions(codes: np.ndarray, hashes: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Codes that agree in some bits: in more among more codes, so that chance meetings stay few."""
    rng, bits = np.random.default_rng(0), min(32, len(codes).bit_length() + 2 * (len(codes) > MANY_CODES))
    columns, places = np.ascontiguousarray(codes.T), np.arange(len(codes), dtype=np.uint32)
    for _ in range(hashes):
        drawn = np.column_stack([columns[byte] for byte in rng.permutation(32)[:4]])
        keys = drawn.view("<u4")[:, 0] >> np.uint32(32 - bits)
        # Sorting each key and its place as one number is much faster than `argsort`.
        ranked, keys = np.sort(np.column_stack([places, keys]).view("<u8")[:, 0]).view("<u4").reshape(-1, 2).T
        for step in (1, 2):
            same = np.flatnonzero(keys[step:] == keys[:-step])
            yield ranked[same], ranked[same + step]


def _bits_apart(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    if not len(first):
        return np.empty(0, int)
    return cv2.reduce(cv2.LUT(first ^ second, _BITS_SET), 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[:, 0]


def _rough_move(first: Grain, second: Grain, mirrored: bool) -> np.ndarray | None:
    """The affine map from the first's corners to the second's."""
    apart, nearest = cv2.batchDistance(
        first.codes[0], second.codes[int(mirrored)], cv2.CV_32S, normType=cv2.NORM_HAMMING, K=1
    )
    best = np.argsort(apart[:, 0], kind="stable")
    best = best[np.sort(np.unique(nearest[best, 0], return_index=True)[1])][:BEST_MATCHES]
    if len(best) < LEAST_MATCHES:
        return None
    flip = np.array([-1 if mirrored else 1, 1], np.float32)
    here, there = first.corners[best], second.corners[nearest[best, 0]] * flip
    move, fits = cv2.estimateAffinePartial2D(
        here, there, ransacReprojThreshold=4, maxIters=150, refineIters=0
    )
    if move is None or fits.sum() < LEAST_MATCHES:
        return None
    near = np.linalg.norm(here @ move[:, :2].T + move[:, 2] - there, axis=1) < 14
    stretched, also_fits = cv2.estimateAffine2D(
        here[near], there[near], ransacReprojThreshold=2.5, maxIters=60, refineIters=0
    )
    if stretched is not None and also_fits.sum() > fits.sum():
        move = stretched
    return (move * flip[:, None]).astype(np.float32)


def _laid_on(coarse: np.ndarray, fine: np.ndarray, move: np.ndarray) -> np.ndarray:
    """`fine` in the frame of `coarse`, once `move` has been bettered on both at half size."""
    halves = (cv2.pyrDown(np.where(each == PADDING, np.uint8(128), each)) for each in (coarse, fine))
    halved, enough = (
        np.array([1, 1, 0.5], np.float32),
        (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 5, 0.01),
    )
    move = cv2.findTransformECC(*halves, move * halved, cv2.MOTION_AFFINE, enough, None, 1)[1] / halved
    return cv2.warpAffine(fine, move, coarse.shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def _agree(first: np.ndarray, second: np.ndarray, shared: np.ndarray) -> bool:
    def band(pattern: np.ndarray) -> np.ndarray:
        values = pattern.astype(np.float32)
        return (cv2.GaussianBlur(values, (5, 5), 0.8) - cv2.GaussianBlur(values, (11, 11), 2)) * shared

    def by_cell(values: np.ndarray) -> np.ndarray:
        return cv2.blur(values, (CELL_PX, CELL_PX))[::CELL_PX, ::CELL_PX]

    x, y = band(first), band(second)
    xy, xx, yy = by_cell(x * y), by_cell(x * x), by_cell(y * y)
    correlation, weight = xy / (np.sqrt(np.abs(xx * yy)) + 1e-3), (xx + yy) / (xx + yy + 2 * FAINT)
    # A cell with one edge in it tells little, since outlines agree between any two round fruit.
    spreads = cv2.cornerEigenValsAndVecs(cv2.pyrDown(x + y), 5, 3)[:: CELL_PX // 2, :: CELL_PX // 2]
    weight *= (2 * spreads[..., 1] / (spreads[..., 0] + 1e-6)).clip(0, 1)
    if weight.sum() < LEAST_CELLS or (overall := np.average(correlation, weights=weight)) < AGREEMENT:
        return False
    alike, all_of_it = (cv2.blur(each, (SPOT_PX, SPOT_PX)) + 3 * FAINT for each in (2 * x * y, x * x + y * y))
    return bool((alike / all_of_it).min() > AT_THE_WORST_SPOT * overall)
