"""Telling from the pictures alone which photos show one fruit: copies, and series such as a turntable's.

Closeness in colour and outline is no test by itself, since two leaves of one species are closer than two
sides of one apple. So a copy must match in fine detail, and a series in how it follows on from file to file.
"""

import cv2
import numpy as np
from scipy.ndimage import median_filter
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from edge.vision.crop import Crop

LIKENESS_PX = 24
COPY = 0.9  # the correlation of fine detail above which two photos are one; separate fruit reach about 0.8
SURELY_A_COPY = 0.98
FURTHER_ON = (8, 10, 12, 15, 18)  # a step to the next file is measured against steps of so many files
PAIR = 0.5  # one step this small shows the same fruit
SERIES = 0.65  # and so does a run of steps this small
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


def joined(groups: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """`groups`, numbered below their count, once each sample in `first` is tied to its like in `second`."""
    links = coo_array((np.ones(len(first), bool), (groups[first], groups[second])), (len(groups),) * 2)
    return connected_components(links, directed=False)[1][groups]


def copies(likenesses: np.ndarray) -> np.ndarray:
    """A group for each photo and its resaved, relit, turned and mirrored copies."""
    count = len(likenesses)
    if count < 2:
        return np.arange(count)
    details = np.stack([_detail(each) for each in likenesses])
    flat, groups = details.reshape(count, -1), np.arange(count)
    # Smooth fruit under one lamp all share a highlight, so a copy must also stand out from the usual match.
    rng = np.random.default_rng(0)
    drawn = rng.integers(count, size=1000)
    usual = np.median(
        np.einsum("ij,ij->i", flat[drawn], flat[(drawn + rng.integers(1, count, 1000)) % count])
    )
    least = min(COPY + (1 - COPY) * max(usual, 0), SURELY_A_COPY)
    for start in range(0, count, 256):
        some = details[start : start + 256]
        poses = (np.rot90(side, turns, (1, 2)) for side in (some, some[:, ::-1]) for turns in range(4))
        alike = np.any([pose.reshape(len(some), -1) @ flat[start:].T > least for pose in poses], axis=0)
        first, second = np.nonzero(alike)
        groups = joined(groups, first + start, second + start)
    return groups


def _detail(picture: np.ndarray) -> np.ndarray:
    """What is left inside the fruit once smooth shading is taken away, at unit length."""
    inside = (picture[..., 3] == 255).astype(np.float32)
    grey = picture[..., :3].mean(axis=2, dtype=np.float32) * inside
    smooth = cv2.GaussianBlur(grey, (0, 0), 1) / (cv2.GaussianBlur(inside, (0, 0), 1) + 1e-6)
    detail = (grey - smooth) * inside
    return detail / max(float(np.linalg.norm(detail)), 1.0)  # a flat picture is a copy of nothing


def series(likenesses: np.ndarray) -> np.ndarray:
    """A group for each run of photos, in file order, that changes only a little from one to the next."""
    count = len(likenesses)
    if count < 3:
        return np.arange(count)
    half = LIKENESS_PX // 2
    small = np.stack([cv2.resize(each, (half, half), interpolation=cv2.INTER_AREA) for each in likenesses])
    flat = small[..., :3].reshape(count, -1).astype(np.float32)
    steps = np.linalg.norm(np.diff(flat, axis=0), axis=1)
    # Not the class's typical pair: separate fruit of one variety, filed together, are closer than that.
    further = []
    for lag in np.unique(np.minimum(FURTHER_ON, count // 2)):
        apart, nothing = np.linalg.norm(flat[lag:] - flat[:-lag], axis=1), np.full(lag, np.inf)
        further.append(np.minimum(np.append(apart, nothing), np.append(nothing, apart)))
    usual = np.median(further, axis=0)
    far, around = (median_filter(x, 11, mode="reflect") for x in (np.minimum(usual[1:], usual[:-1]), steps))
    follows = (steps < PAIR * far) | ((around < SERIES * far) & (steps < JUMP * around))
    return np.concatenate([[0], np.cumsum(~follows)])
