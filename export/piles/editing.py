"""Each thing that a person can do to a pile, as the action that records it."""

import unicodedata
from collections.abc import Mapping, Sequence

import numpy as np

from edge.errors import RipelineError
from edge.files import check_class_name
from export.datasets.classes import folded
from export.piles.contents import FruitView, PilePicture
from export.piles.decisions import LEFT_OUT, Action
from export.piles.pile import Pile
from export.splits import is_side, split_named

LEAST_TAPS = 3


def label(pile: Pile, labels: Mapping[int, str | None], order: Sequence[str] | None = None) -> None:
    """Each fruit is known by any of its views. `order` makes stages of those classes."""
    with pile.lock:
        spelt = _spellings(pile, [*(order or ()), *filter(None, labels.values())])
        stages = None if order is None else [spelt[name] for name in order]
        if stages and len(set(stages)) < len(stages):
            raise RipelineError("two stages have the same name; give each its own")
        given = {
            view.id: name and spelt[name] for each, name in labels.items() for view in _album(pile, each)
        }
        pile.act(Action(words=_labelling(len(labels), set(given.values())), labels=given, order=stages))


def _labelling(count: int, names: set[str | None]) -> str:
    if names == {None}:
        return f"take the label off {count}"
    if names == {LEFT_OUT}:
        return f"leave out {count}"
    return f"label {count} as {names.pop()}" if len(names) == 1 else f"label {count}"


def rename(pile: Pile, old: str, new: str) -> None:
    """The name of another class merges the two."""
    with pile.lock:
        if old not in pile.classes():
            raise RipelineError(f'there is no class "{old}"')
        new = _spellings(pile, [new], but=old)[new]
        pile.act(Action(words=f"rename {old} as {new}", renamed={old: new}))


def remove_fruit(pile: Pile, fruit: Sequence[int]) -> None:
    with pile.lock:
        outlines = {view.id: False for each in fruit for view in _album(pile, each)}
        pile.act(Action(words=f"remove {len(fruit)}", outlines=outlines))


def remove_outline(pile: Pile, picture: PilePicture, view: int) -> None:
    with pile.lock:
        if all(each.id != view for each in pile.census.outlines[picture.id]):
            raise RipelineError("that outline has already been removed")
        pile.act(Action(words="remove an outline", outlines={view: False}))


def add_outline(pile: Pile, picture: PilePicture, points: np.ndarray, name: str | None) -> None:
    view = FruitView(points, "person")
    with pile.lock:
        name = name and _spellings(pile, [name])[name]
    pile.measurer.measure([view], pile.source.pixels(picture))
    pile.add([(picture, [view])])
    pile.act(Action(words="add an outline", outlines={view.id: True}, labels={view.id: name} if name else {}))


def check_picture(pile: Pile, picture: PilePicture, needs_classes: bool) -> None:
    """Its outlines are right, and so are any classes that they came with."""
    with pile.lock:
        views = [view for view in pile.census.outlines[picture.id] if not pile.decisions.labels.get(view.id)]
        if needs_classes and not all(view.suggested for view in views):
            raise RipelineError("a box has no class yet; choose one below, then tap the box")
        labels: dict[int, str | None] = {view.id: view.suggested for view in views if view.suggested}
        pile.act(Action(words="accept a picture", checked=picture.id, labels=labels))


def start_with_taps(pile: Pile) -> None:
    pile.act(Action(words="start again with taps", by_taps=True))


def find_the_rest(pile: Pile) -> None:
    with pile.lock:
        if (taps := len(pile.taps())) < LEAST_TAPS:
            raise RipelineError(f"tap {LEAST_TAPS} fruit or more first; so far there are {taps}")
        earlier = [*(search for search, _ in pile.searched), *(each.search or 0 for each in pile.done)]
        pile.act(Action(words="find the rest", by_taps=True, search=max(earlier, default=0) + 1))


def _album(pile: Pile, view: int) -> list[FruitView]:
    if view not in pile.census.rows:
        raise RipelineError("that fruit is no longer in the pile; reload the page")
    return pile.census.albums[pile.census.rows[view]]


def _spellings(pile: Pile, typed: Sequence[str], but: str | None = None) -> dict[str, str]:
    """Names that `train` would take for one class are spelt as one."""
    known, spelt = {folded(name): name for name in pile.classes() if name != but}, {}
    for name in dict.fromkeys(typed):
        tidy = unicodedata.normalize("NFC", name).strip()
        if folded(tidy) not in known:
            check_class_name(tidy)
            if split_named(tidy) or is_side(tidy):
                raise RipelineError(f'`train` would not take a folder called "{tidy}" for a class; rename it')
        spelt[name] = known.setdefault(folded(tidy), tidy)
    return spelt
