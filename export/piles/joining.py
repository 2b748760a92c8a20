"""Which views show one fruit: those that follow on through a video, and photos that are named so."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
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
    return float(np.linalg.norm(one.looks.colour - other.looks.colour)) if one.looks and other.looks else 0


def named_fruit(picture: PilePicture) -> tuple[object, ...] | None:
    """As `train` tells the views that `capture` took."""
    match = None if picture.is_frame else NAMED_FRUIT.search(picture.path.name)
    return (picture.path.parent, *match.groups()) if match else None


def joined(
    views: Sequence[FruitView], links: Sequence[Link], names: Mapping[int, tuple[object, ...]]
) -> list[list[FruitView]]:
    """Each fruit's views, the earliest found first. No fruit is twice in one picture.

    `names` are by picture.
    """
    if not (links or names):
        return [[view] for view in views]
    albums = {view.id: [view] for view in views}
    by_name = defaultdict(list)
    for view in views:
        if view.picture in names:
            by_name[names[view.picture]].append(view)
    pairs = [
        (same[0].id, other.id)
        for same in by_name.values()
        if len({view.picture for view in same}) == len(same)
        for other in same[1:]
    ]
    for one, other in [*pairs, *((link.earlier, link.later) for link in sorted(links))]:
        mine, theirs = albums.get(one), albums.get(other)
        if mine and theirs and mine is not theirs and not _meet(mine, theirs):
            mine += theirs
            mine.sort(key=lambda view: view.id)
            albums |= dict.fromkeys((view.id for view in theirs), mine)
    return [album for first, album in albums.items() if album[0].id == first]


def _meet(mine: Sequence[FruitView], theirs: Sequence[FruitView]) -> bool:
    return not {view.picture for view in mine}.isdisjoint(view.picture for view in theirs)
