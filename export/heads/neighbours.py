"""Learners that keep their training rows, and answer from the nearest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from scipy.spatial.distance import cdist
from scipy.special import softmax

from export.graphs.ops import Var, floats, ints, op, ratio, total
from export.heads.learner import Learner, Targets, in_batches

Distance = Literal["euclidean", "cityblock", "cosine", "correlation"]
TOUCHING = 1e-5  # added to distances, so that an exact match takes nearly all the weight and none is 1/0


def squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    rows, others = rows.astype(np.float64), others.astype(np.float64)
    return ((rows**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * rows @ others.T).clip(0)


@dataclass
class NearestNeighbours(Learner):
    k: Annotated[int, Field(ge=1, le=1000)] = 5
    distance: Distance = "euclidean"
    weights: Literal["uniform", "distance"] = "uniform"

    grid = {"distance": ["euclidean", "cityblock", "cosine", "correlation"], "k": [9, 7, 5, 3, 1]}
    stepwise = True

    def fit(self, rows: np.ndarray, targets: Targets) -> "NearestNeighbours":
        self.rows_, self.answers_ = self._placed(rows), targets.matrix
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return in_batches(lambda batch: self._vote(*self._nearest(batch)), rows)

    @classmethod
    def sweep(
        cls, candidates: Sequence["NearestNeighbours"], rows: np.ndarray, targets: Targets, held: np.ndarray
    ) -> Iterator[np.ndarray]:
        most = max(candidate.k for candidate in candidates)
        nearest = cache(lambda distance: cls(most, distance).fit(rows, targets)._nearest(held))
        return (each.fit(rows, targets)._vote(*nearest(each.distance)) for each in candidates)

    def _placed(self, rows: np.ndarray) -> np.ndarray:
        """Cosine and correlation distance are half the squared distance between rows of length 1."""
        if self.distance == "correlation":
            rows = rows - rows.mean(axis=1, keepdims=True)
        if self.distance in ("cosine", "correlation"):
            rows = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-12)
        return rows

    def _nearest(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Their distances and indices, nearest first. Of equals the earlier wins, as in ONNX's TopK."""
        rows = self._placed(rows)
        if self.distance == "cityblock":
            distances = cdist(rows, self.rows_, "cityblock")
        else:
            squared = squared_distances(rows, self.rows_)
            distances = np.sqrt(squared) if self.distance == "euclidean" else squared / 2
        distances = distances.astype(np.float32)
        indices = np.empty((len(rows), min(self.k, len(self.rows_))), np.intp)
        found = np.empty(indices.shape, np.float32)
        for rank in range(indices.shape[1]):
            indices[:, rank] = distances.argmin(axis=1)
            cells = np.arange(len(rows)), indices[:, rank]
            found[:, rank], distances[cells] = distances[cells], np.inf
        return found, indices

    def _vote(self, distances: np.ndarray, indices: np.ndarray) -> np.ndarray:
        distances, indices = distances[:, : self.k], indices[:, : self.k]
        weights = 1 / (distances + TOUCHING) if self.weights == "distance" else np.ones_like(distances)
        return (weights[..., None] * self.answers_[indices]).sum(axis=1) / weights.sum(axis=1, keepdims=True)

    def graph(self, rows: Var) -> Var:
        if self.distance == "correlation":
            rows = op.sub(rows, op.reduce_mean(rows, axes=[1]))
        if self.distance in ("cosine", "correlation"):
            rows = ratio(rows, op.reduce_l2(rows, axes=[1]))
        # Differences, not a matrix product, whose rounding would blur an exact match and break ties.
        offsets = op.sub(op.unsqueeze(rows, ints([1])), floats(self.rows_))
        if self.distance == "cityblock":
            distances = total(op.abs(offsets), [2])
        else:
            squared = total(op.mul(offsets, offsets), [2])
            distances = op.sqrt(squared) if self.distance == "euclidean" else op.mul(squared, floats(0.5))
        nearest, indices = op.top_k(distances, ints([min(self.k, len(self.rows_))]), largest=0)
        answers = op.gather(floats(self.answers_), indices)
        if self.weights == "uniform":
            return op.reduce_mean(answers, axes=[1], keepdims=0)
        weights = op.unsqueeze(op.reciprocal(op.add(nearest, floats(TOUCHING))), ints([2]))
        return op.div(total(op.mul(answers, weights), [1]), total(weights, [1]))


@dataclass
class ProbabilisticNetwork(Learner):
    """Every training row votes, with half its weight at a distance of `spread`. For a number it is a GRNN."""

    spread: Annotated[float, Field(ge=0.01, le=1e6)] = 1.0

    grid = {"spread": [2, 1, 0.5, 0.2, 0.1, 0.05]}

    def fit(self, rows: np.ndarray, targets: Targets) -> "ProbabilisticNetwork":
        self.rows_, self.answers_ = rows, targets.matrix
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return in_batches(lambda batch: self._vote(squared_distances(batch, self.rows_)), rows)

    @classmethod
    def sweep(
        cls,
        candidates: Sequence["ProbabilisticNetwork"],
        rows: np.ndarray,
        targets: Targets,
        held: np.ndarray,
    ) -> Iterator[np.ndarray]:
        squared = squared_distances(held, rows)
        return (each.fit(rows, targets)._vote(squared) for each in candidates)

    @property
    def _decay(self) -> float:
        return float(-np.log(2) / self.spread**2)

    def _vote(self, squared: np.ndarray) -> np.ndarray:
        """Softmax takes the least distance off first, so a far row is not 0/0."""
        return softmax(squared * self._decay, axis=1) @ self.answers_

    def graph(self, rows: Var) -> Var:
        offsets = op.sub(op.unsqueeze(rows, ints([1])), floats(self.rows_))
        weights = op.softmax(op.mul(total(op.mul(offsets, offsets), [2]), floats(self._decay)), axis=1)
        return op.matmul(weights, floats(self.answers_))
