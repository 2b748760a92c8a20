"""Where things lie in a folder of labelled photos: which file labels which photo, and in which split."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from edge.errors import FileError
from edge.vision.photos import SUFFIXES, list_photos
from export.annotations.boxed import Record
from export.annotations.classes import folded
from export.annotations.yolo import read_lines
from export.splits import WHOLE, is_side, split_named, split_of

_UPLOAD_PREFIX = re.compile(r"^(?:[0-9a-f]{8}(?:-|__)|\d+__)")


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


class PhotoIndex:
    """Finds the photo that a label speaks of, although its suffix, its case or its folder may differ."""

    def __init__(self, root: Path, photos: Sequence[Path], identity: Callable[[str], str]) -> None:
        self._root, self._identity = root, identity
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
            or _nearest(
                [photo for photo in namesakes if self._may_share_split(photo, said, label_file)], said
            )
        )
        if len(candidates) > 1:
            raise FileError(label_file, f"it could label {candidates[0]} or {candidates[1]}; rename one")
        return candidates[0] if candidates else None

    def _may_share_split(self, photo: Path, said: Path, label_file: Path) -> bool:
        ours = split_of(_folders_below(self._root, photo))
        theirs = split_of([*_folders_below(self._root, said), *[label_file.stem] * (said != label_file)])
        return ours == theirs or WHOLE in (ours, theirs)


def renamed(said: Sequence[Path], photos: Sequence[Path]) -> dict[Path, Path]:
    """Pairs labels and photos that were left over, where a tool changed a name and only one pair fits.

    Label Studio puts a number in front and drops punctuation, and some tools keep the suffix: a.jpg.txt.
    """

    def by_plain_name(files: Sequence[Path], prefixed: bool) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for file in files:
            stem = folded(unquote(file.stem))
            stem = Path(stem).stem if Path(stem).suffix in SUFFIXES else stem
            found[
                re.sub(r"[\W_]+", "_", _UPLOAD_PREFIX.sub("", stem) if prefixed else stem).strip("_")
            ].append(file)
        return found

    pairs: dict[Path, Path] = {}
    for labels_prefixed in (True, False):  # never both, since two uploads of one name are two photos
        labels, namesakes = by_plain_name(said, labels_prefixed), by_plain_name(photos, not labels_prefixed)
        pairs |= {
            files[0]: namesakes[name][0]
            for name, files in labels.items()
            if len(files) == 1 == len(namesakes[name])
            and folded(files[0].stem) != folded(namesakes[name][0].stem)
        }
    return pairs


def _folders_below(root: Path, file: Path) -> tuple[str, ...]:
    return file.parent.relative_to(root).parts if file.is_relative_to(root) else ()


def _place(file: Path) -> list[str]:
    return [part for part in map(folded, file.parent.parts) if not is_side(part)]


def _nearest(photos: list[Path], said: Path) -> list[Path]:
    shared = {photo: len(os.path.commonpath([photo, said])) for photo in photos}
    return [photo for photo in photos if shared[photo] == max(shared.values())]


class Splits:
    """A photo's split: by data.yaml, else by a list such as val.txt, else by the name of a folder or file."""

    def __init__(self, root: Path, described: Sequence[tuple[Path, str]], lists: Sequence[Path]) -> None:
        self._root = root
        self._folders = [(place, split) for place, split in described if place.is_dir()]
        named = {file: split_named(file.stem) for file in lists if file.stem.lower() != "trainval"}
        self._listed: dict[str, set[str]] = defaultdict(set)
        for file, split in (
            named | {place: split for place, split in reversed(described) if place.is_file()}
        ).items():
            for name in map(PureWindowsPath, read_lines(file) if split else ()):
                self._listed[folded(name.stem if name.suffix.lower() in SUFFIXES else name.name)].add(split)
        self._rest = "train" if any(file.stem.lower() == "trainval" for file in lists) else WHOLE

    def of(self, photo: Path, record: Record | None) -> str:
        holding = [
            (len(folder.parts), split) for folder, split in self._folders if photo.is_relative_to(folder)
        ]
        if holding:
            return max(holding, key=lambda each: each[0])[1]
        if len(listed := self._listed.get(folded(photo.stem), set())) == 1:
            return min(listed)
        names = _folders_below(self._root, photo)
        if record and record.file != record.photo:
            return record.split or split_of([*names, record.file.stem]) or self._rest
        return split_of(names) or self._rest
