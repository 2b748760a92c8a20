"""Which rows of a table are repeated readings of one fruit: by a column that names it, or by their values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

from export.datasets.links import Links, joined, same_key

FEWEST_FRUIT = 8  # a column with fewer different values names a variety or an orchard
MOST_REPEATS = 20
MOST_SEARCHED = 30_000  # rows, among which repeats are sought in any order; the work grows with the square
TELLING_READINGS = 3  # with fewer, separate fruit fall close together by chance
BANDS = 10  # so many readings may be a spectrum
COMPONENTS = 40
APART = 1.6  # how many times further the nearest other fruit lies than a fruit's own readings
FURTHER_ON = (7, 11, 17, 29, 47)  # a step to the next row is measured against steps of so many rows

_ALIKE = "readings that are nearly alike"


@dataclass(frozen=True)
class Repeats:
    fruit: np.ndarray  # a number for each row
    told_by: str  # in words


def find_repeats(
    readings: np.ndarray, labels: np.ndarray, other_columns: Mapping[str, Sequence[str]]
) -> Repeats | None:
    """`other_columns` are those that are neither readings nor the target."""
    if len(readings) < FEWEST_FRUIT:
        return None
    rows = standardised(readings)
    labels = np.unique(labels, return_inverse=True)[1]
    finders = [_clusters] if _sorted_by_a_reading(rows) else [_clusters, _runs]
    alike = np.hstack([find(space, labels) for space in _spaces(rows) for find in finders])
    if column := _naming_column(rows, labels, other_columns):
        named = _same_name(other_columns[column])
        fruit = joined(np.arange(len(rows)), named)
        if not alike.size or (fruit[alike[0]] == fruit[alike[1]]).mean() > 0.8:
            return Repeats(fruit, f'the column "{column}"')
        fruit = joined(np.arange(len(rows)), named, alike)
        if fruit.max() + 1 >= FEWEST_FRUIT:
            return Repeats(fruit, f'the column "{column}" and {_ALIKE}')
    return Repeats(joined(np.arange(len(rows)), alike), _ALIKE) if alike.size else None


def standardised(readings: np.ndarray) -> np.ndarray:
    """Less any reading that never changes."""
    spread = readings.std(axis=0)
    return (readings - readings.mean(axis=0))[:, spread > 0] / spread[spread > 0]


def _sorted_by_a_reading(rows: np.ndarray) -> bool:
    """Then each row is near the next, whatever fruit they are of."""
    ways = np.sign(np.diff(rows, axis=0))
    changes = np.abs(ways).sum(axis=0)
    return bool(((changes >= FEWEST_FRUIT) & (np.abs(ways.sum(axis=0)) > 0.9 * changes)).any())


def _none() -> Links:
    return np.zeros((2, 0), int)


def _same_name(names: Sequence[str]) -> Links:
    return same_key([name or None for name in names])


def _naming_column(rows: np.ndarray, labels: np.ndarray, columns: Mapping[str, Sequence[str]]) -> str | None:
    """Only one, since the fruit and the day together would tie every row to every other."""
    unlikeness = {}
    for name, cells in columns.items():
        links = _same_name(cells)
        row, first = links[:, links[0] != links[1]]
        names = links.shape[1] - len(row)
        if names < FEWEST_FRUIT or len(row) < len(rows) / 10:
            continue
        # Few names, each over many rows of mixed labels, are varieties or days.
        if names > MOST_REPEATS or len(row) < MOST_REPEATS * names or (labels[row] == labels[first]).all():
            unlikeness[name] = np.square(rows[row] - rows[first]).mean()
    return min(unlikeness, key=unlikeness.__getitem__, default=None)


def _spaces(rows: np.ndarray) -> list[np.ndarray]:
    """A spectrum's brightness drowns all else and changes from scan to scan, so it is also seen without."""
    if rows.shape[1] < BANDS:
        return [rows]
    components = PCA(min(COMPONENTS, *rows.shape), random_state=0).fit_transform(rows)
    return [components, components[:, 1:], components[:, 2:]]


def _clusters(rows: np.ndarray, labels: np.ndarray) -> Links:
    """Sets of rows, anywhere in the table, that lie far closer to one another than to any other."""
    if rows.shape[1] < TELLING_READINGS or len(rows) > MOST_SEARCHED:
        return _none()
    distances, nearest = (
        NearestNeighbors(n_neighbors=min(MOST_REPEATS, len(rows) // 4)).fit(rows).kneighbors()
    )
    # Equal rows say nothing of the fruit where readings are a few whole numbers.
    jumps = distances[:, 1:] / np.where(distances > 1e-6, distances, np.inf)[:, :-1]
    row, rank = np.nonzero(np.cumsum(jumps[:, ::-1] > APART, axis=1)[:, ::-1])  # all before the last jump
    links = np.stack([row, nearest[row, rank]])
    links = links[:, np.isin(links[0] * len(rows) + links[1], links[1] * len(rows) + links[0])]
    sets = joined(np.arange(len(rows)), links)
    sizes = np.bincount(sets)[sets]
    whole_class = (2 * sizes > np.bincount(labels)[labels]) & (labels.max() < FEWEST_FRUIT)
    closed = (sizes > 1) & (np.bincount(links[0], minlength=len(rows)) == sizes - 1) & ~whole_class
    # Chance leaves some sets too, but of mixed sizes and not for most rows.
    if closed.mean() < 0.8 and 2 * np.bincount(sizes[closed], minlength=1).max() <= len(rows):
        return _none()
    return links[:, ~whole_class[links[0]]]


def _runs(rows: np.ndarray, labels: np.ndarray) -> Links:
    """Rows that follow one another more closely than rows further apart do, if more do than by chance."""

    def steps(lag: int) -> tuple[np.ndarray, np.ndarray]:
        return np.linalg.norm(rows[lag:] - rows[:-lag], axis=1), labels[lag:] == labels[:-lag]

    if not rows.size:
        return _none()
    near, same_label = steps(1)
    far, far_same = map(
        np.concatenate, zip(*(steps(lag) for lag in FURTHER_ON if lag < len(rows)), strict=True)
    )
    if labels.max() < FEWEST_FRUIT or 2 * far_same.sum() > len(rows):
        far = far[far_same]  # or else the gap between classes would pass for that between fruit
    candidates = np.sort(near[same_label])
    if min(len(candidates), len(far)) < FEWEST_FRUIT:
        return _none()
    shares = [np.searchsorted(each, candidates, "right") / len(each) for each in (candidates, np.sort(far))]
    excess = shares[0] - shares[1]
    if excess.max() < max(0.3, 2.2 / np.sqrt(len(candidates))):
        return _none()
    longest = candidates[np.flatnonzero(excess >= 0.95 * excess.max())[-1]]
    row = np.flatnonzero(same_label & (near <= longest))
    return np.stack([row, row + 1])
