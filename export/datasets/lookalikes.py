"""Telling from thumbnails which photos show one fruit: twins, and series such as a turntable's.

Closeness in colour and outline is no test by itself, since two leaves of one species are closer than two
sides of one apple. So a twin must stand apart from all others, and a series follow on from file to file.
"""

import cv2
import numpy as np
from scipy.ndimage import median_filter, percentile_filter
from sklearn.neighbors import NearestNeighbors

from edge.vision.crop import Crop

LIKENESS_PX = 24
TWIN = 2.5  # grey levels by which two savings of one photo differ at most
ALONE = 0.3  # and as a share of the distance to any third
FURTHER_ON = (8, 10, 12, 15, 18)  # a step to the next file is measured against steps of so many files
SERIES = 0.65  # a run of steps this small shows one fruit
JUMP = 3.0  # a step this many times those around it ends a series


def likeness(crop: Crop) -> np.ndarray:
    """A thumbnail with the mask as its fourth channel, framed on the fruit's body whatever a stalk does."""
    both = cv2.merge([cv2.bitwise_and(crop.rgb, crop.rgb, mask=crop.mask), crop.mask * np.uint8(255)])
    mass = cv2.moments(crop.mask)
    if mass["m00"]:
        centre = np.array([mass["m10"], mass["m01"]]) / mass["m00"] + 0.5
        reach = 2 * np.sqrt(np.array([mass["mu20"], mass["mu02"]]) / mass["m00"]) + 1
        (left, top), (right, bottom) = np.rint([centre - reach, centre + reach]).clip(0).astype(int)
        both = both[top:bottom, left:right]
    return cv2.resize(both, (LIKENESS_PX, LIKENESS_PX), interpolation=cv2.INTER_AREA)


def twin_pairs(likenesses: np.ndarray) -> np.ndarray:
    """Photos that are all but equal, and like no third. This finds copies of fruit that have no grain."""
    if len(likenesses) < 3:
        return np.empty((0, 2), int)
    flat = _flat(likenesses, LIKENESS_PX // 4)
    distances, others = NearestNeighbors(algorithm="brute").fit(flat).kneighbors(n_neighbors=2)
    twins = np.flatnonzero(distances[:, 0] < np.minimum(TWIN * flat.shape[1] ** 0.5, ALONE * distances[:, 1]))
    return np.column_stack([twins, others[twins, 0]])


def colour_of(likeness: np.ndarray) -> np.ndarray:
    """The fruit's mean red, green and blue."""
    sums = likeness.sum(axis=(0, 1))
    return 255 * sums[:3] / max(sums[3], 1)


def _flat(likenesses: np.ndarray, side_px: int) -> np.ndarray:
    small = np.stack(
        [cv2.resize(each, (side_px, side_px), interpolation=cv2.INTER_AREA) for each in likenesses]
    )
    return small[..., :3].reshape(len(small), -1).astype(np.float32)


def series(likenesses: np.ndarray) -> np.ndarray:
    """A group for each run of photos, in file order, that changes only a little from one to the next."""
    count = len(likenesses)
    if count < 3:
        return np.arange(count)
    flat = _flat(likenesses, LIKENESS_PX // 2)
    steps = np.linalg.norm(np.diff(flat, axis=0), axis=1)
    # Not the class's typical pair: separate fruit of one variety, filed together, are closer than that.
    further = []
    for lag in np.unique(np.minimum(FURTHER_ON, count // 2)):
        apart, nothing = np.linalg.norm(flat[lag:] - flat[:-lag], axis=1), np.full(lag, np.inf)
        further.append(np.minimum(np.append(apart, nothing), np.append(nothing, apart)))
    usual = np.median(further, axis=0)
    far = median_filter(np.minimum(usual[1:], usual[:-1]), 11, mode="reflect")
    around = percentile_filter(steps, 60, 11, mode="reflect")  # over half: two sides of each fruit are no run
    follows = (around < SERIES * far) & (steps < JUMP * around)
    return np.concatenate([[0], np.cumsum(~follows)])
