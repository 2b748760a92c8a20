"""Photos with their classes: from their folders, from a table among them, or from their names."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Literal

from edge.errors import FileError, RipelineError
from edge.tables.cells import is_table
from edge.tables.table import read_table
from edge.vision.photos import list_photos
from export.annotations.layout import label_files
from export.datasets.classes import folded
from export.datasets.dataset import Layout, Sample, some
from export.datasets.file_names import classes_in_names
from export.datasets.label_tables import Listed, listed_in, names_classes, tables_in
from export.splits import SPLITS, WHOLE, is_side, split_named, split_of

Use = Literal["train", "test"]


@dataclass(frozen=True)
class Filed:
    photo: Path
    folders: tuple[str, ...]  # below the root, less those that name a split or only hold the rest
    split: str
    label: str | float | None = None
    group: str | None = None


def read_folders(
    sources: Sequence[Path], layout: Layout, use: Use, known: Collection[str], notes: list[str]
) -> list[Sample]:
    """Each source is a folder, or a table of labels in one. `known` are classes that are expected."""
    if sources and not layout.sensors and (layout.ignore or layout.keep):
        raise RipelineError("--ignore and --keep name a table's columns; give the table with --sensors")
    filed = {source: _filed(source.parent if is_table(source) else source) for source in sources}
    # A lone folder is a wrapper unless something shows it to be a class, as another source may.
    known = {folded(name.partition("/")[0]) for name in (*known, *layout.order)}
    classes = {source: _tops(_unwrapped(photos, layout, known)) for source, photos in filed.items()}
    expected = {
        source: known.union(*(names for other, names in classes.items() if other != source))
        for source in sources
    }
    unwrapped = {source: _unwrapped(filed[source], layout, expected[source]) for source in sources}
    several = len(sources) > 1
    for source in sources if several else ():
        _check_is_a_wrapper(source, filed[source], unwrapped)
    return [
        each
        for source in sources
        for each in _read(source, unwrapped[source], layout, use, expected[source], several, notes)
    ]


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


def _read(
    source: Path,
    filed: list[Filed],
    layout: Layout,
    use: Use,
    known: Collection[str],
    several: bool,
    notes: list[str],
) -> list[Sample]:
    root = source.parent if is_table(source) else source
    filed, labelled_by = _labelled(source, filed, layout, known, several, notes)
    filed = _in_use(source, filed, use, notes)
    samples = [
        Sample(source, str(each.photo.relative_to(root)), each.label, each.photo, group=each.group)
        for each in filed
        if each.label is not None
    ]
    if not samples:
        raise FileError(
            source,
            "it has no nested folders, which a cascade needs; file photos as variety/stage/photo.jpg"
            if layout.cascade
            else "nothing gives its photos' classes; make class folders, add a labels.csv with the columns "
            "file and class, or give photos with boxes",
        )
    classes = [*dict.fromkeys(each.label for each in samples if each.label and isinstance(each.label, str))]
    as_what = f" as {some(classes, 6)}" if classes else ""
    notes.append(f"{source}: read {len(samples)} photos, labelled{as_what} by {labelled_by}.")
    if loose := [str(each.photo.relative_to(root)) for each in filed if each.label is None]:
        notes.append(f"Left out {len(loose)} with no one label from {labelled_by}: {some(loose)}.")
    stems = {each.photo.stem for each in filed}
    if unused := [file.name for file in label_files(root) if file.stem in stems]:
        notes.append(
            f"Passed over {len(unused)} files named like photos: {some(unused)}. "
            "If they hold boxes to learn from, give --recipe detector."
        )
    return samples


def _labelled(
    source: Path, filed: list[Filed], layout: Layout, known: Collection[str], several: bool, notes: list[str]
) -> tuple[list[Filed], str]:
    """And in words, by what."""
    depth = 2 if layout.cascade else 1
    by_folder = [
        replace(each, label="/".join(each.folders[:depth])) if len(each.folders) >= depth else each
        for each in filed
    ]
    folders = {folded(str(each.label)) for each in by_folder if each.label is not None}
    are_classes = len(folders) > 1 or any(name.partition("/")[0] in known for name in folders)
    if layout.sensors:
        if layout.target or not (are_classes or (folders and several)):
            return [replace(each, label="") for each in filed], layout.sensors.name
        return by_folder, "their folders"

    are_classes &= not (layout.target or is_table(source))
    photos, remarks = [each.photo for each in filed], list[str]()
    listed = _listed(source, photos, layout, are_classes, remarks)
    if listed and (not are_classes or _cuts_across(listed, by_folder)):
        notes += remarks
        tables = [*dict.fromkeys(each.table.name for each in listed.values())]
        return [_as_listed(each, listed.get(each.photo)) for each in filed], some(tables)
    if layout.target or is_table(source):
        raise FileError(source, "no table labels its photos; give one that names each photo as --sensors")
    if not are_classes and not (folders and several) and (named := classes_in_names(photos, known)):
        return [replace(each, label=named.get(each.photo)) for each in filed], "their file names"
    return by_folder, "their folders"


def _listed(
    source: Path, photos: list[Path], layout: Layout, beside_classes: bool, notes: list[str]
) -> dict[Path, Listed]:
    """`beside_classes`, a table counts only if it is sound and has a column such as "class"."""
    listed: dict[Path, Listed] = {}
    for file in [source] if is_table(source) else tables_in(source):
        try:
            table = read_table(file)
            found = (
                listed_in(table, photos, layout, notes) if names_classes(table) or not beside_classes else {}
            )
        except FileError:
            if beside_classes:
                continue
            raise
        for photo, each in found.items():
            before = listed.setdefault(photo, each)
            if folded(str(before.label)) != folded(str(each.label)) and not beside_classes:
                raise FileError(file, f"it and {before.table} label {photo.name} differently; remove one")
            listed[photo] = replace(before, split=before.split or each.split)
    return listed


def _cuts_across(listed: dict[Path, Listed], by_folder: list[Filed]) -> bool:
    """Whether the folders are days or batches: not named as the table's classes, and mixed within."""
    pairs = Counter(
        (folded(str(each.label)), folded(str(listed[each.photo].label)))
        for each in by_folder
        if each.photo in listed
    )
    folders, labels = ({pair[side] for pair in pairs} for side in range(2))
    commonest = sum(max(pairs[folder, label] for label in labels) for folder in folders)
    return 2 * len(listed) > len(by_folder) and not folders & labels and commonest < 0.9 * len(listed)


def _as_listed(filed: Filed, listed: Listed | None) -> Filed:
    if listed is None:
        return filed
    return replace(filed, label=listed.label, split=filed.split or listed.split, group=listed.group)


def _in_use(source: Path, filed: list[Filed], use: Use, notes: list[str]) -> list[Filed]:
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
