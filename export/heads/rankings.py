"""Selectors that score every column and keep the best: ECFS and MCFS."""

from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt
from scipy.linalg import eigh
from sklearn.linear_model import Lars
from sklearn.neighbors import kneighbors_graph

from export.heads.information import contingency, mutual_information
from export.heads.learner import quietly
from export.heads.transforms import Rows, Selection

ECFS_BINS = 10
MCFS_ROWS = 1500  # its eigenproblem grows with the cube of the rows, so it takes an even spread of them


def ecfs(data: Rows, dimensions: PositiveInt, alpha: Annotated[float, Field(ge=0, le=1)] = 0.5) -> Selection:
    """Eigenvector centrality, in a graph of the columns that weighs relevance by `alpha` against spread."""

    def scores() -> np.ndarray:
        unit = _over(data.values - data.values.min(axis=0), np.ptp(data.values, axis=0)).astype(np.float64)
        bins = np.minimum(unit * ECFS_BINS, ECFS_BINS - 1).astype(np.intp)
        information = mutual_information(contingency(bins, data.labels))
        return centrality(fisher_scores(unit, data.labels), information, unit.std(axis=0), alpha)

    return _best(data, data.once(("ecfs", alpha), scores), dimensions)


def fisher_scores(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    classes = (values[labels == each] for each in np.unique(labels))
    within = sum(len(rows) * rows.var(axis=0) for rows in classes) / len(values)
    return (values.var(axis=0) - within).clip(0) / (within + 1e-12)


def centrality(fisher: np.ndarray, information: np.ndarray, spread: np.ndarray, alpha: float) -> np.ndarray:
    """The leading right eigenvector. No entry of the matrix is negative, so repeated products reach it."""
    relevance = np.outer(_over(fisher, fisher.max()), _over(information, information.max()))
    adjacency = alpha * relevance + (1 - alpha) * np.maximum.outer(spread, spread)
    vector = np.ones(len(adjacency))
    for _ in range(1000):
        previous, vector = vector, adjacency @ vector
        vector = _over(vector, np.linalg.norm(vector))
        if np.allclose(vector, previous, rtol=0, atol=1e-10):
            break
    return vector


def mcfs(
    data: Rows, dimensions: PositiveInt, clusters: PositiveInt = 2, neighbours: PositiveInt = 5
) -> Selection:
    """Multi-cluster selection: the columns that best explain the rows' own clusters. It uses no labels."""
    if len(data.values) < 2:  # no neighbours, so no clusters
        return data.select(range(len(data.names))[:dimensions])
    values = data.values[:: -(-len(data.values) // MCFS_ROWS)].astype(np.float64)
    embedding = data.once(
        ("mcfs", clusters, neighbours), lambda: spectral_embedding(values, clusters, neighbours)
    )
    with quietly():  # LARS drops columns that repeat others
        lars = Lars(n_nonzero_coefs=dimensions, fit_path=False).fit(values, embedding)
    return _best(data, np.abs(lars.coef_).reshape(-1, values.shape[1]).max(axis=0), dimensions)


def spectral_embedding(values: np.ndarray, clusters: int, neighbours: int) -> np.ndarray:
    """The smoothest solutions of (D - W)y = λDy, other than the constant one."""
    nearest = kneighbors_graph(values, min(neighbours, len(values) - 1))
    joined = nearest.maximum(nearest.T).toarray()
    root = np.sqrt(joined.sum(axis=1))
    # A graph in several parts has several solutions at 0, so the constant one is pushed past all others.
    constant = np.outer(root, root) / (root @ root)
    laplacian = np.eye(len(root)) - joined / np.outer(root, root) + 3 * constant
    return eigh(laplacian, subset_by_index=(0, min(clusters, len(root) - 1) - 1))[1] / root[:, None]


def _best(data: Rows, scores: np.ndarray, count: int) -> Selection:
    return data.select(np.argsort(-scores, kind="stable")[:count])


def _over(part: np.ndarray, whole: np.ndarray | np.floating) -> np.ndarray:
    return part / np.where(whole > 0, whole, 1)
