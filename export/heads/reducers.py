"""Reducers and selectors by the names that recipes use: each is a function from `Rows` to what it fitted."""

from collections.abc import Callable, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt
from sklearn.decomposition import PCA, FastICA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from edge.errors import RipelineError, suggest
from export.heads.cfs import cfs
from export.heads.learner import quietly
from export.heads.rankings import ecfs, mcfs
from export.heads.transforms import Projection, Rows, Selection

LEADING = 64  # of a large, wide matrix only so many principal components are found, unless more are asked for
ROWS_PER_COMPONENT = 4


def pca(data: Rows, dimensions: PositiveInt | None = None) -> Projection:
    """The directions of greatest variance."""
    fitted, rank = _principal(data, dimensions)
    return Projection.of("PC", fitted.mean_, fitted.components_[:rank][:dimensions].T)


def lda(data: Rows, dimensions: PositiveInt | None = None) -> Projection:
    """The directions that best part the classes: at most one fewer than there are classes."""

    def fit() -> LinearDiscriminantAnalysis | None:
        if all(np.ptp(data.values[data.labels == each], axis=0).max() == 0 for each in set(data.labels)):
            return None
        with quietly():
            return LinearDiscriminantAnalysis().fit(data.values.astype(np.float64), data.labels)

    fitted = data.once("lda", fit)
    if fitted is None or not fitted.scalings_.size:  # no spread within the classes, or none between them
        return pca(data, dimensions)
    return Projection.of("LD", fitted.xbar_, fitted.scalings_[:, : len(fitted.classes_) - 1][:, :dimensions])


def ica(data: Rows, dimensions: PositiveInt | None = None) -> Projection:
    """Independent components by FastICA with kurtosis, each of unit variance. They have no order."""
    # With as many components as rows, every row would lie at the same distance from every other.
    dimensions = dimensions or int(np.clip(len(data.values) // ROWS_PER_COMPONENT, 1, LEADING))
    principal, rank = _principal(data, dimensions)
    count = min(dimensions, rank)
    deviations = np.sqrt(principal.explained_variance_[:count] * (1 - 1 / len(data.values)))
    whitening = principal.components_[:count].T / np.where(deviations > 0, deviations, 1)
    if count == 1:
        return Projection.of("IC", principal.mean_, whitening)
    with quietly():  # directions that are nearly Gaussian never settle, and any rotation of them will do
        fitted = FastICA(fun="cube", whiten=False, random_state=0)
        fitted.fit((data.values - principal.mean_) @ whitening)
    return Projection.of("IC", principal.mean_, whitening @ fitted.components_.T)


def _principal(data: Rows, wanted: int | None) -> tuple[PCA, int]:
    """With the number of components that are more than float32's rounding."""
    if wanted and wanted <= LEADING and min(data.values.shape) > 8 * LEADING:
        solver = PCA(LEADING, svd_solver="randomized", random_state=0)
    else:
        solver = PCA(svd_solver="covariance_eigh" if len(data.values) > len(data.names) else "full")
    with quietly():
        fitted = data.once(("pca", solver.svd_solver), lambda: solver.fit(data.values.astype(np.float64)))
    variances = fitted.explained_variance_
    return fitted, max(1, int((variances > 1e-8 * variances[0]).sum()))


def keep(data: Rows, features: Annotated[Sequence[str], Field(min_length=1)]) -> Selection:
    """The columns with these names."""
    for name in features:
        if name not in data.names:
            way_out = suggest(name, data.names[:2000])
            raise RipelineError(f'the recipe keeps "{name}", but no column has that name; {way_out:.300}')
    return data.select([data.names.index(name) for name in features])


REDUCERS: dict[str, Callable[..., Projection | Selection]] = {
    "pca": pca,
    "lda": lda,
    "ica": ica,
    "ecfs": ecfs,
    "mcfs": mcfs,
    "cfs": cfs,
    "keep": keep,
}
