"""Finding the frames of one clip, in which the camera moved too far for any two to be laid on each other.

Such frames share their colours and textures, but so may separate fruit. What tells is a pattern over the
whole set: files that follow each other are each other's likest, or the photos fall into tight bunches.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.extmath import randomized_svd

from edge.vision.crop import resize

DIMENSIONS = 32
NEAR, NEARISH = 4, 8  # among a photo's likest
LEAST_PHOTOS = 24
LEAST_IN_A_CLASS = 12  # any fewer are a bunch just by being a class
FOLLOWING = 0.55  # how far from chance towards always; clips reach 0.7, and fruit filed by harvest 0.4
BUNCHED = 0.53  # the share of a photo's likest that are each other's too; separate fruit reach 0.46
PLAIN = 1.5  # grey levels by which a plain background strays from its surroundings


def is_scene(rgb: np.ndarray) -> bool:
    """Whether it shows a place. On a plain background, separate fruit are as alike as any frames."""
    grey = cv2.cvtColor(resize(rgb, 64, 64), cv2.COLOR_RGB2GRAY).astype(np.float32)
    detail = np.abs(grey - cv2.blur(grey, (5, 5)))
    rim = np.concatenate([detail[:8], detail[-8:], detail[:, :8].T, detail[:, -8:].T])
    return bool(np.mean(rim > PLAIN) > 0.5)


def tones(small: np.ndarray) -> np.ndarray:
    """Roots of a thumbnail's shares of each colour, and of each roughness at three sizes."""
    lab = cv2.cvtColor(np.ascontiguousarray(small[::2, ::2]), cv2.COLOR_RGB2LAB)
    colours = cv2.calcHist([lab], [0, 1, 2], None, [6, 12, 12], [0, 256, 104, 176, 104, 176]).ravel()
    shares, grey = (
        [colours / max(colours.sum(), 1)],
        cv2.cvtColor(small, cv2.COLOR_RGB2GRAY).astype(np.float32),
    )
    for _ in range(3):
        roughness = np.log2(cv2.blur(np.abs(grey - cv2.blur(grey, (3, 3))), (5, 5)) + 0.5)
        counts = cv2.calcHist([roughness, grey], [0, 1], None, [12, 4], [-1.1, 6, 0, 256]).ravel()
        shares.append(counts / grey.size / 3)
        grey = cv2.pyrDown(grey)
    return np.sqrt(np.concatenate(shares))


@dataclass(frozen=True)
class Likest:
    """Each photo's likest others, nearest first. The photos are in file order."""

    others: np.ndarray
    distances: np.ndarray

    @classmethod
    def among(cls, all_tones: np.ndarray) -> "Likest":
        centred = all_tones - all_tones.mean(axis=0)
        axes, spreads, _ = randomized_svd(centred, min(DIMENSIONS, len(centred) - 1), random_state=0)
        places = axes * np.sqrt(spreads)  # half whitened, so that no one difference outweighs the rest
        places /= np.linalg.norm(places, axis=1, keepdims=True) + 1e-9
        return cls.by_distance(places)

    @classmethod
    def by_distance(cls, places: np.ndarray) -> "Likest":
        distances, others = NearestNeighbors(algorithm="brute").fit(places).kneighbors(n_neighbors=NEARISH)
        return cls(others, distances)

    def following(self, labels: np.ndarray) -> np.ndarray:
        """Pairs of nearby files that are alike, if far more of them are than would be by chance."""
        next_door, next_but_one = (_in_one_class(_apart(len(labels), lag), labels) for lag in (1, 2))
        alike = np.unique(np.sort(_in_one_class(self._pairs(), labels), axis=1), axis=0)
        by_chance = (2 / np.bincount(labels)[labels[alike[:, 0]]]).sum()
        if self._alike(next_door, NEAR).sum() - by_chance <= FOLLOWING * max(len(next_door) - by_chance, 1):
            return next_door[:0]
        return np.concatenate(
            [next_door[self._alike(next_door, NEARISH)], next_but_one[self._alike(next_but_one, NEAR)]]
        )

    def bunched(self, labels: np.ndarray) -> np.ndarray:
        """Pairs in one class that have the same likest, if that is usual in the set."""
        near, pairs = self.others[:, :NEAR], self._pairs()
        shared = (near[pairs[:, 0], :, None] == near[pairs[:, 1], None, :]).sum(axis=(1, 2))
        if shared.mean() < BUNCHED * (NEAR - 1) or np.median(np.bincount(labels)[labels]) < LEAST_IN_A_CLASS:
            return pairs[:0]
        return _in_one_class(pairs[(shared >= 2) | (pairs[:, 1] == near[pairs[:, 0], 0])], labels)

    def sets(self, most: int) -> np.ndarray:
        """A set of at most `most` for each photo, whatever its class. The likest are joined first."""
        sets = DisjointSet(range(len(self.others)))
        for one, other in self._pairs()[np.argsort(self.distances[:, :NEAR], None, "stable")].tolist():
            if sets.subset_size(one) + sets.subset_size(other) <= most:
                sets.merge(one, other)
        return np.array([sets[each] for each in range(len(self.others))])

    def _pairs(self) -> np.ndarray:
        return np.column_stack([np.arange(len(self.others)).repeat(NEAR), self.others[:, :NEAR].ravel()])

    def _alike(self, pairs: np.ndarray, count: int) -> np.ndarray:
        """Whether either of each pair is among the other's `count` likest."""
        return (self.others[pairs, :count] == pairs[:, ::-1, None]).any(axis=(1, 2))


def _apart(count: int, lag: int) -> np.ndarray:
    return np.add.outer(np.arange(count - lag), [0, lag])


def _in_one_class(pairs: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return pairs[labels[pairs[:, 0]] == labels[pairs[:, 1]]]
