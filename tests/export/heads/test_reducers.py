from itertools import combinations

import numpy as np
import pytest
from scipy.linalg import eigh
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import mutual_info_score, normalized_mutual_info_score
from sklearn.neighbors import kneighbors_graph

from edge.errors import RipelineError
from export.heads.cfs import cfs, mdl_cuts, merit
from export.heads.information import contingency, mutual_information
from export.heads.rankings import centrality, ecfs, fisher_scores, mcfs, spectral_embedding
from export.heads.reducers import REDUCERS, ica, keep, lda, pca
from export.heads.transforms import Rows

LABELS = np.arange(150) % 3


def rows_of(values, labels=LABELS):
    return Rows(np.asarray(values, np.float32), labels, list("abcdefghijklmnopqrstuvwxyz"[: len(values[0])]))


@pytest.fixture
def data():
    """Columns b and e tell the class, and the rest are noise."""
    values = np.random.default_rng(0).normal(size=(len(LABELS), 6))
    values[:, 1] += 8 * (LABELS == 1)
    values[:, 4] += 8 * (LABELS == 2)
    return rows_of(values)


def test_pca_and_lda_agree_with_scikit_learn(data):
    expected = PCA(3).fit_transform(data.values)
    np.testing.assert_allclose(np.abs(pca(data, 3).apply(data.values)), np.abs(expected), atol=1e-3)
    expected = LinearDiscriminantAnalysis().fit_transform(data.values, LABELS)
    np.testing.assert_allclose(lda(data, 5).apply(data.values), expected, atol=1e-3)


def test_ica_unmixes_sources_to_unit_variance():
    sources = np.random.default_rng(0).uniform(-1, 1, (2000, 3))
    data = rows_of(sources @ [[1, 2, 0], [1, -1, 1], [0, 1, 3]], np.zeros(2000, int))
    found = ica(data).apply(data.values)
    assert np.abs(np.corrcoef(sources.T, found.T)[:3, 3:]).max(axis=1).min() > 0.99
    np.testing.assert_allclose(found.std(axis=0), 1, atol=1e-3)


def test_ecfs_cases_worked_on_paper():
    fisher, information = np.array([1.0, 3.0]), np.array([2.0, 1.0])
    np.testing.assert_allclose(
        centrality(fisher, information, np.array([1, 2]), 0), [0.615, 0.788], atol=1e-3
    )
    np.testing.assert_allclose(centrality(fisher, information, np.array([1, 2]), 1), fisher / np.sqrt(10))
    np.testing.assert_allclose(fisher_scores(np.array([[0], [2], [4], [6]]), np.array([0, 0, 1, 1])), [4])


def test_mutual_information_agrees_with_scikit_learn(data):
    bins = np.digitize(data.values, [-1, 0, 1, 4])
    expected = [mutual_info_score(column, LABELS) / np.log(2) for column in bins.T]
    np.testing.assert_allclose(mutual_information(contingency(bins, LABELS)), expected)


def test_mcfs_solves_the_generalised_eigenproblem():
    values = np.random.default_rng(0).normal(size=(80, 3))
    nearest = kneighbors_graph(values, 5).toarray()
    joined = np.maximum(nearest, nearest.T)
    degrees = np.diag(joined.sum(axis=1))
    expected = eigh(degrees - joined, degrees)[1][:, 1:3]
    np.testing.assert_allclose(np.abs(spectral_embedding(values, 2, 5)), np.abs(expected), atol=1e-8)


def test_selectors_find_the_columns_that_matter(data):
    for selection in (ecfs(data, 2), mcfs(data, 2), cfs(data)):
        assert sorted(selection.names) == ["b", "e"]


def test_cfs_cases_worked_on_paper():
    assert merit(0.5 + 0.5, 0, 2) == pytest.approx(0.707, abs=1e-3)
    assert merit(0.5 + 0.5, 1, 2) == 0.5
    assert mdl_cuts(np.arange(30.0), np.arange(30) // 10).tolist() == [9.5, 19.5]
    assert mdl_cuts(np.arange(30.0), np.arange(30) % 2).tolist() == []


def test_cfs_finds_the_subset_that_trying_all_of_them_does():
    rng = np.random.default_rng(1)
    values = rng.normal(size=(len(LABELS), 7)) + rng.normal(0, 1.5, (3, 7))[LABELS]
    values[:, 6] = values[:, 0] + rng.normal(0, 0.05, len(LABELS))
    bins = [np.digitize(column, mdl_cuts(column, LABELS)) for column in values.T]
    uncertainty = np.array([[normalized_mutual_info_score(a, b) for a in [*bins, LABELS]] for b in bins])

    def plain_merit(subset):
        pairs = sum(uncertainty[pair] for pair in combinations(subset, 2))
        return uncertainty[subset, -1].sum() / np.sqrt(len(subset) + 2 * pairs)

    best = max((subset for size in range(1, 8) for subset in combinations(range(7), size)), key=plain_merit)
    assert 1 < len(best) < 7
    assert sorted(cfs(rows_of(values)).columns) == list(best)


def test_keep_names_the_nearest_column():
    data = Rows(np.eye(2), np.arange(2), ["mean L*", "mean V"])
    assert keep(data, ["mean V", "mean L*"]).columns == [1, 0]
    with pytest.raises(RipelineError, match=r'did you mean "mean L\*"'):
        keep(data, ["mean L"])


@pytest.mark.parametrize("name", [name for name in REDUCERS if name != "keep"])
@pytest.mark.parametrize(
    ("values", "labels"),
    [
        (np.zeros((6, 3)), [0, 0, 0, 1, 1, 1]),
        ([[0, 1, 5], [1, 0, 5]], [0, 1]),
        ([[0, 1, 5]], [0]),
        ([[0], [1], [2], [3]], [0, 0, 0, 0]),
        (np.repeat(np.arange(8)[:, None], 4, axis=1), [0, 0, 0, 0, 2, 2, 2, 2]),
        (np.random.default_rng(0).normal(size=(4, 20)), [0, 0, 1, 1]),
    ],
    ids=["constant", "a row a class", "one row", "one class", "copies", "wide"],
)
def test_degenerate_rows_leave_something_finite(name, values, labels):
    data = rows_of(values, np.array(labels))
    reduced = data.through(REDUCERS[name](data, **({} if name == "cfs" else {"dimensions": 50})))
    assert 1 <= reduced.values.shape[1] == len(reduced.names) <= len(data.names)
    assert np.abs(reduced.values).max() < 1e3
