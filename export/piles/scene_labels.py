"""A pile's outlines as boxes with classes. No proposal is among them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from export.annotations.boxed import BoxedPhoto, NamedBox, outline_in_box
from export.datasets.labelled import IN_DOUBT, NO_CLASS
from export.piles.contents import FruitView, PilePicture, shared
from export.piles.copies import scene_path
from export.piles.pile import Pile
from export.teachers.footage import PICTURE_PX

EXPLAINED = 0.6  # a doubtful thing that lies this far within a fruit is that fruit


def outlined_scenes(pile: Pile) -> dict[PilePicture, BoxedPhoto]:
    """The cluttered pictures in which nothing should be missing: those searched, and those checked."""
    with pile.lock:
        decisions, outlines, names = pile.decisions, pile.census.outlines, _names(pile)
        searched = {picture for search, picture in pile.searched if search in decisions.searches}
        scenes = {}
        for picture in (pile.pictures[each] for each in sorted((searched | decisions.checked) & {*outlines})):
            views, checked = outlines[picture.id], picture.id in decisions.checked
            by_taps = decisions.by_taps or not (picture.plain or any(v.origin == "whole" for v in views))
            if picture.id in searched or (checked and by_taps):
                size = _scaled(picture.size_wh)
                boxes = [_box(view, size, names.get(view.id)) for view in views]
                doubts = [] if checked else _doubts(pile, picture, views)
                boxes += [_box(view, size, None)._replace(name=IN_DOUBT) for view in doubts]
                scenes[picture] = BoxedPhoto(Path(scene_path(picture)), size, tuple(boxes), not checked)
        return scenes


def checked_photos(pile: Pile) -> list[BoxedPhoto]:
    """A queue's, at their own size."""
    with pile.lock:
        names, outlines = _names(pile), pile.census.outlines
        return [
            BoxedPhoto(
                Path(each.file),
                each.size_wh,
                tuple(_box(view, each.size_wh, names.get(view.id)) for view in outlines[each.id]),
            )
            for each in pile.in_order()
            if each.id in pile.decisions.checked
        ]


def _names(pile: Pile) -> dict[int, str | None]:
    labelled = zip(pile.census.albums, pile.labels(), strict=True)
    return {view.id: label for album, label in labelled if label for view in album}


def _doubts(pile: Pile, picture: PilePicture, fruit: Sequence[FruitView]) -> list[FruitView]:
    doubts = [
        view for view in pile.views[picture.id] if view.origin == "doubt" and pile.decisions.keeps(view)
    ]
    taken = np.array([view.corners for view in fruit])
    return [view for view in doubts if not (shared(view.corners, taken) >= EXPLAINED).any()]


def _scaled(size_wh: tuple[int, int]) -> tuple[int, int]:
    scale = min(1, PICTURE_PX / max(size_wh))
    return max(1, round(size_wh[0] * scale)), max(1, round(size_wh[1] * scale))


def _box(view: FruitView, size_wh: tuple[int, int], name: str | None) -> NamedBox:
    xyxy = (view.corners.astype(float) * (2 * size_wh)).round(2)
    return NamedBox(
        name or NO_CLASS, tuple(xyxy.tolist()), crowd=not name, outline=outline_in_box(view.points)
    )
