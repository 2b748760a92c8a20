"""How photos are filed: the split that each is in, and the folders that may be its class."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Literal

from edge.errors import FileError
from edge.tables.cells import is_table
from edge.vision.photos import list_photos
from export.datasets.classes import folded
from export.datasets.dataset import Layout, some
from export.splits import SPLITS, WHOLE, is_side, split_named, split_of

Use = Literal["train", "test"]


@dataclass(frozen=True)
class Filed:
    photo: Path
    folders: tuple[str, ...]  # below the root, less those that name a split or only hold the rest
    split: str
    label: str | float | None = None
    group: str | None = None


@dataclass(frozen=True)
class Filing:
    source: Path  # a folder, or a table of labels in one
    photos: list[Filed]
    expected: set[str]  # classes that are known from elsewhere, folded
    alone: bool  # whether it is the only source


def filings(sources: Sequence[Path], layout: Layout, known: Collection[str]) -> list[Filing]:
    filed = {source: _filed(root_of(source)) for source in sources}
    # A lone folder is a wrapper unless something shows it to be a class, as another source may.
    known = {folded(name.partition("/")[0]) for name in (*known, *layout.order)}
    classes = {source: _tops(_unwrapped(photos, layout, known)) for source, photos in filed.items()}
    expected = {
        source: known.union(*(names for other, names in classes.items() if other != source))
        for source in sources
    }
    unwrapped = {source: _unwrapped(filed[source], layout, expected[source]) for source in sources}
    alone = len(sources) == 1
    for source in () if alone else sources:
        _check_is_a_wrapper(source, filed[source], unwrapped)
    return [Filing(source, unwrapped[source], expected[source], alone) for source in sources]


def root_of(source: Path) -> Path:
    return source.parent if is_table(source) else source


def _filed(root: Path) -> list[Filed]:
    if not root.is_dir():
        if root.exists():
            raise FileError(root, "it is neither a folder nor a table; give one of those, or a file of boxes")
        raise FileError(root, "there is no such folder; give one with a folder of photos for each class")
    places = {photo: photo.relative_to(root).parts[:-1] for photo in list_photos(root)}
    if not places:
        raise FileError(root, "it has no photos; check the path")
    splits = {place: split_of(place) for place in set(places.values())}
    if not _is_split(splits):
        return [Filed(photo, place, WHOLE) for photo, place in places.items()]
    rest = {place: tuple(name for name in place if not split_named(name)) for place in splits}
    return [Filed(photo, rest[place], splits[place]) for photo, place in places.items()]


def _is_split(splits: dict[tuple[str, ...], str]) -> bool:
    """As against one class, or one folder within a class, that happens to be called test."""
    places = [place for place in splits if place]
    if all(splits[place] for place in places):
        return bool(places)
    depth = len([*takewhile(lambda names: len(set(names)) == 1, zip(*places, strict=False))])
    return any(split_of(place[: depth + 1]) == "train" for place in places)


def _unwrapped(filed: list[Filed], layout: Layout, known: Collection[str]) -> list[Filed]:
    """Without the folders that only hold the classes' folders, as an archive unpacks them."""
    depth = (2 if layout.cascade else 1) + (layout.group == "folder")
    any_split = any(each.split for each in filed)
    while True:
        places = {each.folders for each in filed if each.folders and (each.split or not any_split)}
        tops = {place[0] for place in places}
        if not tops or any(folded(top) in known for top in tops):
            return filed
        holds_classes = len(tops) == 1 and 2 * sum(len(place) > depth for place in places) > len(places)
        if not holds_classes and not all(map(is_side, tops)):
            return filed
        filed = [replace(each, folders=each.folders[1:]) for each in filed]


def _check_is_a_wrapper(source: Path, filed: list[Filed], unwrapped: dict[Path, list[Filed]]) -> None:
    """Beside other sources, a lone folder may as well be one class, with a subfolder for each tree."""
    lone = next(iter(filed[-1].folders), "")
    if unwrapped[source] is filed or is_side(lone) or filed[-1].split:
        return
    others = [each for other, photos in unwrapped.items() if other != source for each in photos]
    if _tops(others) and not _tops(others) & _tops(unwrapped[source]):
        raise FileError(
            source,
            f'"{lone}" may be a class or may hold classes; give that folder itself, or name it in --order',
        )


def _tops(filed: list[Filed]) -> set[str]:
    return {folded(each.folders[0]) for each in filed if each.folders}


def in_use(source: Path, filed: list[Filed], use: Use, notes: list[str]) -> list[Filed]:
    """Of data that is already split, the last part is for `evaluate` and the others are for training."""
    parts = [split for split in SPLITS if any(each.split == split for each in filed)]
    if not parts:
        return filed
    if use == "train" and parts[0] != "train":
        raise FileError(
            source, f"it has only a {' and a '.join(parts)} split; to train on one, give its folder"
        )
    scored = [
        split for split in parts if any(each.split == split and each.label is not None for each in filed)
    ]
    chosen = scored[-1:] if use == "test" else parts[:-1] or parts
    others = Counter(each.split for each in filed if each.split not in chosen)
    if counts := [f"the {others[split]} of {split}" for split in parts if split in others]:
        kept = f"; `ripeline evaluate` scores {scored[-1]}" if scored and scored[-1] not in chosen else ""
        notes.append(
            f"{source} is already split, so this used the photos of {' and '.join(chosen)}, "
            f"and not {' or '.join(counts)}{kept}."
        )
    if outside := [str(each.photo) for each in filed if not each.split]:
        notes.append(f"Left out {len(outside)} that are in no split: {some(outside)}.")
    return [each for each in filed if each.split in chosen]
