"""Correlation-based selection: columns that each tell the class, and do not repeat one another."""

import heapq
import math
from collections.abc import Iterator
from functools import cache
from itertools import count, islice

import numpy as np

from export.heads.information import contingency, entropy, symmetric_uncertainty
from export.heads.transforms import Rows, Selection

PATIENCE = 5  # expansions in a row without a new best
LEAST_GAIN = 1e-5
MOST_COLUMNS = 400  # each step of the search reads them all, so it takes only the most relevant


def cfs(data: Rows) -> Selection:
    """The subset of greatest merit that a best-first search finds. Its size is a result, not a setting."""
    labels = np.unique(data.labels, return_inverse=True)[1]
    bins = np.stack([np.searchsorted(mdl_cuts(column, labels), column) for column in data.values.T], axis=1)
    relevance = symmetric_uncertainty(contingency(bins, labels))
    useful = np.argsort(-relevance, kind="stable")[: min(MOST_COLUMNS, (relevance > LEAST_GAIN).sum())]
    if not len(useful):  # no column is worth a cut, so none can be preferred
        return data.select(range(len(data.names)))
    return data.select(useful[_best_first(bins[:, useful], relevance[useful])])


def merit(relevance: np.ndarray, redundancy: np.ndarray, size: int) -> np.ndarray:
    """From the sums of symmetric uncertainty with the label, and over each pair of columns."""
    return relevance / np.sqrt(size + 2 * redundancy)


def _best_first(bins: np.ndarray, relevance: np.ndarray) -> list[int]:
    @cache
    def overlap(column: int) -> np.ndarray:
        return symmetric_uncertainty(contingency(bins, bins[:, column]))

    def additions(subset: frozenset[int]) -> Iterator[tuple[float, frozenset[int]]]:
        """Best first, and made only when asked for: there may be thousands."""
        members = sorted(subset)
        overlaps = sum(map(overlap, members), np.zeros(len(relevance)))
        within = (overlaps[members].sum() - len(members)) / 2
        merits = merit(relevance[members].sum() + relevance, within + overlaps, len(members) + 1)
        order = np.argsort(-merits, kind="stable")
        return ((merits[column], subset | {int(column)}) for column in order if column not in subset)

    queue: list[tuple[float, int, frozenset[int], Iterator[tuple[float, frozenset[int]]]]] = []
    arrivals = count()

    def offer(siblings: Iterator[tuple[float, frozenset[int]]]) -> None:
        for score, subset in islice(siblings, 1):
            heapq.heappush(queue, (-score, next(arrivals), subset, siblings))

    offer(additions(frozenset()))
    expanded, best, best_merit, stale = set(), frozenset[int](), 0.0, 0
    while queue:
        negated, _, subset, siblings = heapq.heappop(queue)
        offer(siblings)
        if subset in expanded:
            continue
        if -negated > best_merit + LEAST_GAIN:
            best, best_merit, stale = subset, -negated, 0
        elif (stale := stale + 1) == PATIENCE:
            break
        expanded.add(subset)
        offer(additions(subset))
    return sorted(best)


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
