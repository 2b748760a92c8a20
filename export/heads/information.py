"""Entropy and mutual information of whole-numbered columns, for many columns at once."""

import numpy as np
from scipy.special import xlogy


def contingency(columns: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Counts: columns x their values x the values of `other`."""
    shape = columns.shape[1], int(columns.max()) + 1, int(other.max()) + 1
    cells = (np.arange(shape[0]) * shape[1] + columns) * shape[2] + other[:, None]
    return np.bincount(cells.ravel(), minlength=int(np.prod(shape))).reshape(shape)


def entropy(counts: np.ndarray) -> np.ndarray:
    """In bits, over the last axis."""
    shares = counts / counts.sum(axis=-1, keepdims=True).clip(1)
    return -xlogy(shares, shares).sum(axis=-1) / np.log(2)


def mutual_information(tables: np.ndarray) -> np.ndarray:
    return (_own_entropies(tables) - entropy(tables.reshape(len(tables), -1))).clip(0)


def symmetric_uncertainty(tables: np.ndarray) -> np.ndarray:
    return 2 * mutual_information(tables) / _own_entropies(tables).clip(1e-12)


def _own_entropies(tables: np.ndarray) -> np.ndarray:
    return entropy(tables.sum(axis=1)) + entropy(tables.sum(axis=2))
