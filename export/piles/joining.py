"""Which views show one fruit: those that follow on through a video, and photos that are named so."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from export.datasets.groups import NAMED_FRUIT
from export.piles.contents import FruitView, PilePicture, shared
from export.piles.frames import carried

LONGEST_LEAP = 3  # kept frames; a fruit may be missed in those between
LEAST_SHARED = 0.3
MOST_COLOUR_CHANGE = 40  # in L*a*b*; more is a cut in the video, and another fruit


class Link(NamedTuple):
    """The best sort first."""

    leap: int
    apart: float
    earlier: int
    later: int


def links_from(frames: Sequence[PilePicture], views: Mapping[int, Sequence[FruitView]]) -> Iterator[Link]:
    """From the views in the first of these frames to those in the next few."""
    if not (earlier := views[frames[0].id]):
        return
    corners = np.array([view.corners for view in earlier])
    for leap, frame in enumerate(frames[1 : LONGEST_LEAP + 1], 1):
        assert frame.drift is not None
        corners, later = carried(corners, frame.drift), views[frame.id]
        overlap = shared(corners, np.array([view.corners for view in later]))
        for row, column in np.argwhere(overlap >= LEAST_SHARED):
            if _colour_change(earlier[row], later[column]) <= MOST_COLOUR_CHANGE:
                yield Link(leap, 1 - float(overlap[row, column]), earlier[row].id, later[column].id)


def _colour_change(one: FruitView, other: FruitView) -> float:
    return (
        0 if one.colour is None or other.colour is None else float(np.linalg.norm(one.colour - other.colour))
    )


class Albums:
    """Each fruit's views. No fruit is twice in one picture. A change joins anew only the fruit around it."""

    def __init__(self) -> None:
        self._by_view: dict[int, list[FruitView]] = {}
        self._by_first: dict[int, list[FruitView]] = {}
        self._links: dict[int, set[Link]] = defaultdict(set)  # by either end
        self._named: dict[tuple[object, ...], set[int]] = defaultdict(set)

    def all(self) -> list[list[FruitView]]:
        """In the order in which they were found, as are the views of each."""
        return [self._by_first[first] for first in sorted(self._by_first)]

    def link(self, links: Iterable[Link]) -> None:
        for link in links:
            self._links[link.earlier].add(link)
            self._links[link.later].add(link)

    def link_by_name(self, photo: PilePicture, view: FruitView) -> None:
        """As `train` tells the views that `capture` took."""
        if match := NAMED_FRUIT.search(photo.path.name):
            others = self._named[(photo.path.parent, *match.groups())]
            self.link(Link(0, 0, other, view.id) for other in others)
            others.add(view.id)

    def change(self, gone: Collection[FruitView], new: Collection[FruitView]) -> None:
        changed = {view.id for view in (*gone, *new)}
        near = changed | {end for view in changed for link in self._links.get(view, ()) for end in link[2:]}
        loose = {view for each in near for view in self._by_view.get(each, ())}
        for view in loose:
            del self._by_view[view.id]
            self._by_first.pop(view.id, None)
        albums = {view.id: [view] for view in loose.difference(gone).union(new)}
        for link in sorted({link for view in albums for link in self._links.get(view, ())}):
            mine, theirs = albums.get(link.earlier), albums.get(link.later)
            if mine and theirs and mine is not theirs and not _meet(mine, theirs):
                mine += theirs
                mine.sort(key=lambda view: view.id)
                albums |= dict.fromkeys((view.id for view in theirs), mine)
        self._by_view |= albums
        self._by_first |= {album[0].id: album for album in albums.values()}


def _meet(mine: Sequence[FruitView], theirs: Sequence[FruitView]) -> bool:
    return not {view.picture for view in mine}.isdisjoint(view.picture for view in theirs)
