"""From pairs of samples that belong together to groups."""

from collections.abc import Hashable, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

Links = np.ndarray  # 2 x pairs of samples


def same_key(keys: Sequence[Hashable]) -> Links:
    """Each sample, and the first that has its key. None is no key."""
    first: dict[Hashable, int] = {}
    pairs = [(index, first.setdefault(key, index)) for index, key in enumerate(keys) if key is not None]
    return np.array(pairs, int).reshape(-1, 2).T


def joined(groups: np.ndarray, *links: Links) -> np.ndarray:
    """`groups`, numbered below their count, once the samples of each pair share one."""
    first, second = groups[np.hstack(links)]
    graph = coo_array((np.ones(len(first), bool), (first, second)), (len(groups),) * 2)
    return connected_components(graph, directed=False)[1][groups]
