"""Correlation-based selection: columns that each tell the class, and do not repeat one another."""

import heapq
import math
from functools import cache

import numpy as np

from export.heads.information import contingency, entropy, symmetric_uncertainty
from export.heads.transforms import Rows, Selection

PATIENCE = 5  # expansions in a row without a new best
LEAST_GAIN = 1e-5


def cfs(data: Rows) -> Selection:
    """The subset of greatest merit that a best-first search finds. Its size is a result, not a setting."""
    labels = np.unique(data.labels, return_inverse=True)[1]
    bins = np.stack([np.searchsorted(mdl_cuts(column, labels), column) for column in data.values.T], axis=1)
    relevance = symmetric_uncertainty(contingency(bins, labels))
    useful = np.flatnonzero(relevance > 1e-9)
    if not len(useful):  # no column is worth a cut, so none can be preferred
        return data.select(range(len(data.names)))
    chosen = useful[_best_first(bins[:, useful], relevance[useful])]
    return data.select(chosen[np.argsort(-relevance[chosen], kind="stable")])


def merit(relevance: np.ndarray, redundancy: np.ndarray, size: int) -> np.ndarray:
    """From the sums of symmetric uncertainty with the label, and over each pair of columns."""
    return relevance / np.sqrt(size + 2 * redundancy)


def _best_first(bins: np.ndarray, relevance: np.ndarray) -> list[int]:
    @cache
    def overlap(column: int) -> np.ndarray:
        return symmetric_uncertainty(contingency(bins, bins[:, column]))

    queue: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
    seen: set[tuple[int, ...]] = set()
    best, best_merit, stale = [], 0.0, 0
    while queue and stale < PATIENCE:
        subset = list(heapq.heappop(queue)[1])
        with_subset = sum((overlap(column) for column in subset), np.zeros(len(relevance)))
        within = (with_subset[subset].sum() - len(subset)) / 2
        merits = merit(relevance[subset].sum() + relevance, within + with_subset, len(subset) + 1)
        stale += 1
        for column in np.setdiff1d(np.argsort(-merits, kind="stable"), subset, assume_unique=True).tolist():
            if (grown := tuple(sorted([*subset, column]))) not in seen:
                seen.add(grown)
                heapq.heappush(queue, (-merits[column], grown))
                if merits[column] > best_merit + LEAST_GAIN:
                    best, best_merit, stale = list(grown), merits[column], 0
    return best


def mdl_cuts(column: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Fayyad and Irani's discretisation: cut where entropy falls most, while that pays for its own code."""
    order = np.argsort(column, kind="stable")
    values = column[order].astype(np.float64)
    running = np.zeros((len(values) + 1, labels.max() + 1))
    running[np.arange(len(values)) + 1, labels[order]] = 1
    running = running.cumsum(axis=0)
    cuts, spans = [], [(0, len(values))]
    while spans:
        start, stop = spans.pop()
        places = start + 1 + np.flatnonzero(np.diff(values[start:stop]))
        if not len(places):
            continue
        below, above = running[places] - running[start], running[stop] - running[places]
        remaining = ((places - start) * entropy(below) + (stop - places) * entropy(above)) / (stop - start)
        best = remaining.argmin()
        parts = np.stack([below[best] + above[best], below[best], above[best]])
        entropies, classes = entropy(parts), (parts > 0).sum(axis=1)
        cost = math.log2((stop - start - 1) * (3 ** int(classes[0]) - 2)) - (classes * entropies) @ (
            1,
            -1,
            -1,
        )
        if entropies[0] - remaining[best] > cost / (stop - start):
            cuts.append(values[places[best] - 1 : places[best] + 1].mean())
            spans += [(start, places[best]), (places[best], stop)]
    return np.sort(cuts)
