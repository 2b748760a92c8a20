"""Where things lie in a folder of labelled photos: which file labels which photo, and in which split."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path, PureWindowsPath

from edge.errors import FileError
from edge.vision.photos import SUFFIXES, list_photos
from export.annotations.classes import folded
from export.annotations.yolo import read_description, read_lines

WHOLE = ""  # the split of photos that are in none
_SIDES = {"images", "jpegimages", "imgs", "img", "photos", "labels", "annotations", "ann", "xml", "xmls"}
_SPLIT = re.compile(r"(?:instances_|_)?(train|val|test)(?:ing|id|idation|val)?[-_]?\d*", re.IGNORECASE)


def label_files(folder: Path) -> list[Path]:
    """Given only the images/ side of a set, or one split within it, this looks in labels/ as well."""
    parts = folder.parts
    others = [
        Path(*parts[:index], "labels", *parts[index + 1 :])
        for index in range(len(parts))[-2:]
        if parts[index] == "images"
    ]
    folders = [folder, *filter(Path.is_dir, others)]
    return [file for each in folders for file in list_photos(each, {".txt", ".xml", ".json"})]


def is_structural(folder: str) -> bool:
    """Whether this is the name of a split or of a side, such as train or images, and not of a class."""
    return folded(folder) in _SIDES or bool(_SPLIT.fullmatch(folder))


class PhotoIndex:
    """Finds the photo that a label speaks of, although its suffix, its case or its folder may differ."""

    def __init__(self, photos: Sequence[Path], identity: Callable[[str], str]) -> None:
        self._identity = identity
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        for photo in photos:
            self._by_stem[identity(photo.stem)].append(photo)

    def has_stem(self, stem: str) -> bool:
        return self._identity(stem) in self._by_stem

    def find(self, said: Path, label_file: Path) -> Path | None:
        namesakes = self._by_stem.get(self._identity(said.stem), [])
        candidates = (
            [photo for photo in namesakes if photo == said]
            or [photo for photo in namesakes if _place(photo) == _place(said)]
            or _nearest([photo for photo in namesakes if _may_share_split(photo, said, label_file)], said)
        )
        if len(candidates) > 1:
            raise FileError(label_file, f"it could label {candidates[0]} or {candidates[1]}; rename one")
        return candidates[0] if candidates else None


def _place(file: Path) -> list[str]:
    return [part for part in map(folded, file.parent.parts) if part not in _SIDES]


def _nearest(photos: list[Path], said: Path) -> list[Path]:
    shared = {photo: len(os.path.commonpath([photo, said])) for photo in photos}
    return [photo for photo in photos if shared[photo] == max(shared.values())]


def _may_share_split(photo: Path, said: Path, label_file: Path) -> bool:
    ours, theirs = _named_split(photo.parent.parts), _named_split([*said.parent.parts, label_file.stem])
    return ours == theirs or WHOLE in (ours, theirs)


def _named_split(names: Sequence[str]) -> str:
    matches = filter(None, map(_SPLIT.fullmatch, reversed(names)))
    return next((match[1].lower() for match in matches), WHOLE)


class Splits:
    """A photo's split: by data.yaml, else by a list such as val.txt, else by the name of a folder."""

    def __init__(self, root: Path, lists: Sequence[Path]) -> None:
        self._root = root
        described = read_description(root)
        self._folders = [
            (root / entry.removeprefix("../"), split)  # Roboflow writes ../train for its own train/
            for split in ("train", "test", "val")
            for entries in [described.get(split) or []]
            for entry in ([entries] if isinstance(entries, str) else entries)
            if isinstance(entry, str)
        ]
        self._listed: dict[str, set[str]] = defaultdict(set)
        for file in lists:
            if (split := _named_split([file.stem])) and file.stem.lower() != "trainval":
                for name in map(PureWindowsPath, read_lines(file)):
                    self._listed[folded(name.stem if name.suffix.lower() in SUFFIXES else name.name)].add(
                        split
                    )
        self._rest = "train" if any(file.stem.lower() == "trainval" for file in lists) else WHOLE

    def of(self, photo: Path, label_file: Path | None) -> str:
        holding = [
            (len(folder.parts), split) for folder, split in self._folders if photo.is_relative_to(folder)
        ]
        if holding:
            return max(holding, key=lambda each: each[0])[1]
        if len(listed := self._listed.get(folded(photo.stem), set())) == 1:
            return min(listed)
        names = list(photo.parent.relative_to(self._root).parts) if photo.is_relative_to(self._root) else []
        if label_file and folded(label_file.stem) != folded(photo.stem):
            names.append(label_file.stem)
        return _named_split(names) or self._rest
