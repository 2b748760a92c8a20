"""Finding fruit in a single photo with a plain background, which may be shaded."""

from functools import lru_cache

import cv2
import numpy as np

from edge.vision.backdrop import Backdrop, blobs, contrast
from edge.vision.crop import thumbnail
from edge.vision.finder import Find

THUMBNAIL_PX = 112
LEAST_AREA = 0.001  # of the photo
LEAST_BESIDE_LARGEST = 0.08  # anything smaller is a crumb or a stalk
LEAST_PLAIN_BORDER = 0.3  # fruit may touch all four edges
STRAY = 12  # grey levels within which a border pixel belongs to the background
MOST_ROUGHNESS = 4.5  # grey levels by which a plain border strays from its shading
MOST_CLUTTER = 0.12  # of the background


class PlainFinder:
    def find(self, rgb: np.ndarray) -> list[Find] | None:
        small = thumbnail(rgb, THUMBNAIL_PX)
        backdrop = _backdrop_from_border(small) if min(small.shape[:2]) >= 8 else None
        if backdrop is None:
            return None
        unlike = contrast(small, backdrop.rgb)
        rough = blobs(backdrop.foreground(unlike), LEAST_AREA * unlike.size)
        fruit = [blob for blob in rough if blob.area_px >= LEAST_BESIDE_LARGEST * rough[0].area_px]
        if not _is_bare_around(fruit, unlike, backdrop.noise):
            return None
        return sorted((backdrop.outline(rgb, blob) for blob in fruit), key=lambda find: -find.area_px)


def _is_bare_around(fruit: list[Find], unlike: np.ndarray, noise: float) -> bool:
    """Whether the rest of the photo is as plain as its border. If not, the blobs are a guess."""
    covered = np.zeros_like(unlike)
    for blob in fruit:
        covered[blob.box.top : blob.box.bottom, blob.box.left : blob.box.right] |= blob.mask
    rest = unlike[cv2.dilate(covered, np.ones((5, 5), np.uint8)) == 0]
    return np.count_nonzero(rest > 0.6 * noise) <= MOST_CLUTTER * rest.size


def _backdrop_from_border(small: np.ndarray) -> Backdrop | None:
    """Fit smooth shading to the part of the border that agrees with the corners."""
    height, width = small.shape[:2]
    ring, corners, ring_terms, grid_terms = _geometry(height, width)
    border = small.reshape(-1, 3).take(ring, axis=0).T.astype(np.float32, order="C")
    seed = np.sort(border[:, corners])[:, 1:2]  # a middling corner
    stray = np.abs(border - seed).max(axis=0)
    plain = stray <= max(STRAY, np.partition(stray, len(stray) // 4)[len(stray) // 4])
    for _ in range(3):
        terms = ring_terms * plain
        shading = cv2.solve(terms @ ring_terms.T + _STIFFNESS, terms @ border.T)[1]
        stray = np.abs(border - shading.T @ ring_terms).max(axis=0)
        before, plain = np.count_nonzero(plain), stray <= STRAY
        count = np.count_nonzero(plain)
        if count < LEAST_PLAIN_BORDER * len(plain):
            return None
        if abs(count - before) < 0.02 * count:
            break
    roughness = float(stray @ plain) / count
    if roughness > MOST_ROUGHNESS or np.count_nonzero(plain[corners]) < 3:
        return None
    coarse = cv2.convertScaleAbs((grid_terms.T @ shading).reshape(_GRID, _GRID, 3))
    return Backdrop(cv2.resize(coarse, (width, height)), noise=14 + 3 * roughness)


_GRID = 12
# Holds the shading flat where little of the border shows it.
_STIFFNESS = np.diag([0, 0.5, 0.5, 0.5, 0.5, 0.5]).astype(np.float32)


@lru_cache(maxsize=64)
def _geometry(height: int, width: int) -> tuple[np.ndarray, ...]:
    """The border's pixel indices, the corners among them, and shading terms there and on a coarse grid."""
    edge = np.ones((height, width), bool)
    edge[1:-1, 1:-1] = False
    rows, columns = np.nonzero(edge)
    corners = np.flatnonzero((rows % (height - 1) == 0) & (columns % (width - 1) == 0))
    grid_rows, grid_columns = (np.indices((_GRID, _GRID)).reshape(2, -1) + 0.5) / _GRID
    ring_terms = _shading_terms((rows + 0.5) / height, (columns + 0.5) / width)
    return rows * width + columns, corners, ring_terms, _shading_terms(grid_rows, grid_columns)


def _shading_terms(down: np.ndarray, across: np.ndarray) -> np.ndarray:
    y, x = 2 * down - 1, 2 * across - 1
    return np.stack([np.ones_like(x), x, y, x * y, x * x, y * y]).astype(np.float32)
