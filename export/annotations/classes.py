"""One list of classes from the many ways in which people spell them."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from edge.errors import FileError
from export.annotations.boxed import BoxedPhoto, BoxedSet


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def class_names(spellings: Sequence[str]) -> list[str]:
    """Names that differ only in case, in spaces around them or in how accents are stored are one class."""
    first: dict[str, str] = {}
    for name in spellings:
        first.setdefault(folded(name), unicodedata.normalize("NFC", name).strip())
    return list(first.values())


def respelt(photos: Sequence[BoxedPhoto], classes: Sequence[str]) -> list[BoxedPhoto]:
    """Each box named as `classes` spells it."""
    spelling = {folded(name): name for name in classes}
    return [
        replace(each, boxes=tuple(b._replace(name=spelling.get(folded(b.name), b.name)) for b in each.boxes))
        for each in photos
    ]


def classes_in(sets: Sequence[BoxedSet]) -> list[str]:
    """The classes that have boxes, in the order of their list. The first set is the one to train on."""
    if not _names(sets[0].photos):
        raise FileError(sets[0].source, "none of its photos has a box; draw some around the fruit")
    listed = class_names([name for each in sets for name in each.classes])
    used = set().union(*(_names(respelt(each.photos, listed)) for each in sets))
    return [name for name in listed if name in used]


def _names(photos: Sequence[BoxedPhoto]) -> set[str]:
    return {box.name for each in photos for box in each.boxes if not box.crowd}
