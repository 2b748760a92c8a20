"""Finding fruit in a single photo with a plain background, which may be shaded."""

from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from edge.vision.backdrop import Backdrop, contrast
from edge.vision.crop import thumbnail
from edge.vision.finder import Find, Finder, largest_first
from edge.vision.parting import is_lobed
from edge.vision.shapes import blobs

THUMBNAIL_PX = 112
LEAST_AREA = 0.001  # of the photo
LEAST_BESIDE_LARGEST = 0.08  # anything smaller is a crumb or a stalk
LEAST_PLAIN_BORDER = 0.3  # fruit may touch all four edges
BARE_BORDER = 0.7  # with this much of it plain, neighbours may lie in two corners
STRAY = 12  # grey levels within which a border pixel belongs to the background
MOST_ROUGHNESS = 4.5  # grey levels by which a plain border strays from its shading
MOST_CLUTTER = 0.07  # of the background
MOST_FITS = 6

NO_PLAIN_BACKGROUND = "put the fruit on a plain background, as in the model's training photos"
HUDDLED = "this looks like several fruit that touch: space them out"

_BORDER_PROBES = 40  # along each side
_GRID = 16
_POWERS = [(i, j) for i in range(5) for j in range(5 - i)]
# Holds the shading flat where little of the background shows, and keeps it from bending into the fruit.
_STIFFNESS = np.diag([0.01 * (i + j) ** 3 for i, j in _POWERS]).astype(np.float32)


class PlainFinder(Finder):
    def __init__(self, plump: bool | None = None) -> None:
        """Shapes with a waist are parted, unless the fruit itself is known not to be `plump`."""
        self._plump = plump

    def find(self, rgb: np.ndarray) -> list[Find]:
        finds = cut_out(rgb, parting=self._plump is not False)
        if finds is None:
            return [replace(Find.whole(rgb), advice=NO_PLAIN_BACKGROUND)]
        return [
            replace(find, advice=HUDDLED) if self._plump and is_lobed(find.mask) else find for find in finds
        ]


def cut_out(rgb: np.ndarray, parting: bool = False) -> list[Find] | None:
    """The things on a plain background, largest first. None if the background is not plain."""
    small = thumbnail(rgb, THUMBNAIL_PX)
    backdrop = _backdrop_from_border(small) if min(small.shape[:2]) >= 8 else None
    if backdrop is None:
        return None
    unlike = contrast(small, backdrop.rgb)
    rough = blobs(backdrop.foreground(unlike), LEAST_AREA * unlike.size)
    fruit = [blob for blob in rough if blob.area_px >= LEAST_BESIDE_LARGEST * rough[0].area_px]
    if not _is_bare_around(fruit, unlike, backdrop.noise):
        return None
    return largest_first([find for blob in fruit for find in backdrop.outlines(rgb, blob, parting)])


def _is_bare_around(fruit: list[Find], unlike: np.ndarray, noise: float) -> bool:
    """Whether the rest of the photo is as plain as its border. If not, the blobs are a guess."""
    covered = np.zeros_like(unlike)
    for blob in fruit:
        blob.box.of(covered)[:] |= blob.mask
    rest = unlike[cv2.dilate(covered, np.ones((5, 5), np.uint8)) == 0]
    return np.count_nonzero(rest > 0.6 * noise) <= MOST_CLUTTER * rest.size


def _backdrop_from_border(small: np.ndarray) -> Backdrop | None:
    """Start from the border that agrees with the corners, and fit smooth shading as far in as it holds."""
    height, width = small.shape[:2]
    probes = _Probes.of(height, width)
    colours = small.reshape(-1, 3).take(probes.pixels, axis=0).T.astype(np.float32, order="C")
    corners = colours[:, probes.corners]
    seed = corners[:, corners.sum(axis=0).argsort()[2], None]  # the second brightest: one may be fruit
    stray = np.abs(colours - seed).max(axis=0)
    quarter = probes.border // 4
    plain = stray <= max(STRAY, np.partition(stray[: probes.border], quarter)[quarter])
    plain[probes.border :] = False
    for _ in range(MOST_FITS):
        terms = probes.terms * plain
        shading = cv2.solve(terms @ probes.terms.T + _STIFFNESS, terms @ colours.T)[1]
        stray = np.abs(colours - shading.T @ probes.terms).max(axis=0)
        before, plain = np.count_nonzero(plain), stray <= STRAY
        if np.count_nonzero(plain[: probes.border]) < LEAST_PLAIN_BORDER * probes.border:
            return None
        if np.count_nonzero(plain) < 1.01 * before:
            break
    roughness = float(stray @ plain) / np.count_nonzero(plain)
    is_mostly_bare = np.count_nonzero(plain[: probes.border]) >= BARE_BORDER * probes.border
    if roughness > MOST_ROUGHNESS or np.count_nonzero(plain[probes.corners]) < (2 if is_mostly_bare else 3):
        return None
    coarse = cv2.convertScaleAbs((probes.terms[:, probes.border :].T @ shading).reshape(_GRID, _GRID, 3))
    return Backdrop(cv2.resize(coarse, (width, height)), noise=14 + 3 * roughness)


@dataclass(frozen=True)
class _Probes:
    """The pixels that shading is fitted to: some around the border, then a grid over the whole picture."""

    pixels: np.ndarray  # flat indices
    border: int  # how many are on the border
    corners: np.ndarray
    terms: np.ndarray  # the shading polynomial's terms at each

    @staticmethod
    @lru_cache(maxsize=64)
    def of(height: int, width: int) -> "_Probes":
        edge = np.ones((_BORDER_PROBES,) * 2, bool)
        edge[1:-1, 1:-1] = False
        ring = np.array(np.nonzero(edge)) / (_BORDER_PROBES - 1)
        places = np.hstack([ring, (np.indices((_GRID, _GRID)).reshape(2, -1) + 0.5) / _GRID])
        rows, columns = (places * [[height - 1], [width - 1]]).round().astype(int)
        y, x = 2 * places - 1
        terms = np.array([x**i * y**j for i, j in _POWERS], np.float32)
        return _Probes(rows * width + columns, ring.shape[1], np.flatnonzero(np.abs(x * y) == 1), terms)
