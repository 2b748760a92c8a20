"""Labelled photos from a folder, or from the one file that labels or describes them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np

from edge.errors import FileError
from edge.parallel import in_parallel
from edge.progress import console, progress
from edge.vision.photos import list_photos, natural_order
from export.annotations.boxed import BoxedPhoto, BoxedSet, Record
from export.annotations.classes import class_names, folded, respelt
from export.annotations.description import SUFFIXES, Description, description_in, read_description
from export.annotations.layout import PhotoIndex, Splits, label_files, renamed
from export.annotations.parsing import records_in
from export.annotations.placing import placed
from export.annotations.yolo import find_legend
from export.splits import WHOLE

MAX_CLASSES = 1000
_FORMATS = "YOLO, Pascal VOC, COCO, CVAT XML, Label Studio JSON, LabelMe or DOTA"


class Annotations:
    """An index of the labels under `data`. Photos are opened only when their split is read."""

    def __init__(self, data: Path, identity: Callable[[str], str] = folded) -> None:
        """A label is for the photo whose stem has the same `identity`."""
        if not data.exists():
            raise FileError(data, "there is no such file or folder; give photos with boxes")
        self.source, data = data, data.absolute()
        given = read_description(data) if data.suffix.lower() in SUFFIXES and data.is_file() else None
        one_file = data.is_file() and not given
        root = given.root if given else _root_of(data) if one_file else data
        folders = _folders_of(root, given)
        own = [photo for folder in folders for photo in list_photos(folder)]
        files = [data] if one_file else [*dict.fromkeys(f for folder in folders for f in label_files(folder))]

        index, legend_of = PhotoIndex(root, own, identity), cache(partial(find_legend, given=given))
        parsed = {file: records_in(file, one_file or index.has_stem(file.stem), legend_of) for file in files}
        self._unread = [file for file, records in parsed.items() if not records and file.suffix != ".txt"]
        self._records, self._lost = _matched([each for file in files for each in parsed[file]], own, index)

        self.splits: dict[str, list[Path]] = defaultdict(list)
        described = None if one_file else given or description_in(root)
        lists = [file for file in files if file.suffix == ".txt" and not parsed[file]]
        rule = Splits(root, described.places if described else [], lists)
        # A file that is given alone speaks for its own photos, and for those that lie among them.
        among = {photo.parent for photo in self._records}
        for photo in own:
            record = next(iter(self._records.get(photo, ())), None)
            if not one_file:
                self.splits[rule.of(photo, record)].append(photo)
            elif photo.parent in among:
                self.splits[record.split if record else WHOLE].append(photo)
        self._rest = self.splits.get(WHOLE, [])
        self.splits = {name: each for name, each in self.splits.items() if self._records.keys() & each}

    @property
    def files(self) -> set[Path]:
        """Those that label a photo."""
        return {record.file for records in self._records.values() for record in records}

    @property
    def class_names(self) -> set[str]:
        """Of all the boxes, folded."""
        records = [*self._lost, *(record for records in self._records.values() for record in records)]
        return {folded(box.name) for record in records for box in record.boxes}

    def for_training(self) -> BoxedSet:
        return self.first_of("train", WHOLE)

    def for_scoring(self) -> BoxedSet:
        return self.first_of("test", "val", WHOLE, "train")

    def first_of(self, *splits: str) -> BoxedSet:
        split = next((split for split in splits if split in self.splits), None)
        if split is None:
            raise FileError(self.source, self._why_none())
        labelled = self.read(split)
        self._note("left out", [record.photo for record in self._lost], "labels whose photos are missing,")
        self._note("passed over", self._unread, "files that hold no boxes in a known format,")
        if split != WHOLE:
            self._note("left out", self._rest, "photos that are in no split,")
        return labelled

    def _why_none(self) -> str:
        if self.splits:
            return f"it has only a {min(self.splits)} split; add a train split"
        if self._lost:
            return (
                f"its labels are for photos that are not there, such as {self._lost[0].photo.name}; add them"
            )
        unread = f", and {self._unread[0].name} is in no format that is read" if self._unread else ""
        return f"it has no photos with boxes{unread}; give labels as {_FORMATS}"

    def read(self, split: str) -> BoxedSet:
        """A photo has no fruit only if its labels say so: not if it has none, or none that gave a box."""
        everything = self.splits[split]
        records = {photo: self._records[photo] for photo in everything if photo in self._records}
        read = in_parallel(lambda photo: _agreed(records[photo], photo), records)
        photos, skipped = [], []
        for each in progress(read, "Reading labels", len(records)):
            record = _by_people(records[each.photo])[0]
            lost = record.other_shapes + len(record.boxes) - len(each.boxes)
            skipped += [each.photo] * lost
            if record.whole and (each.boxes or not lost):
                photos.append(each)

        lists = dict.fromkeys(tuple(record.classes) for each in records.values() for record in each)
        counts = Counter(box.name for each in photos for box in each.boxes)
        used = sorted(counts, key=lambda name: (natural_order(folded(name)), -counts[name]))
        classes = class_names([*(name for names in lists for name in names), *used])
        if len(classes) > MAX_CLASSES:
            raise FileError(self.source, f"it has over {MAX_CLASSES} classes; name a class, not each fruit")

        formats = " and ".join(dict.fromkeys(each[0].format_name for each in records.values()))
        boxes, where = sum(len(each.names) for each in photos), f" of {split}" if split else ""
        console.print(
            f"{self.source}: read {boxes} boxes on {len(photos)} photos{where}, labelled as {formats}."
        )
        self._note(
            "found", [each.photo for each in photos if not each.boxes], "photos labelled as having no fruit,"
        )
        self._note(
            "left out", [each.photo for each in photos for box in each.boxes if box.crowd], "crowds on photos"
        )
        self._note("left out", skipped, "shapes that give no box, on photos")
        kept = {each.photo for each in photos}
        unlabelled = [photo for photo in everything if photo not in kept]
        return BoxedSet(self.source, respelt(photos, classes), classes, unlabelled)

    def _note(self, did: str, files: Sequence[Path], what: str) -> None:
        if files:
            console.print(f"{self.source}: {did} {len(files)} {what} such as {files[0].name}")


def _root_of(file: Path) -> Path:
    return file.parent.parent if folded(file.parent.name) in ("annotations", "ann") else file.parent


def _folders_of(root: Path, given: Description | None) -> list[Path]:
    """A description may name folders outside its own. Their labels lie beside them, or in ../labels."""
    outside = (
        [place for place, _ in given.places if place.is_dir() and not place.is_relative_to(root)]
        if given
        else []
    )
    return [*dict.fromkeys([root, *outside])]


def _matched(
    records: Sequence[Record], photos: Sequence[Path], index: PhotoIndex
) -> tuple[dict[Path, list[Record]], list[Record]]:
    """Each photo's records, and those that have no photo."""
    by_photo: dict[Path, list[Record]] = defaultdict(list)
    left_over = []
    for record in records:
        if photo := index.find(record.photo, record.file):
            by_photo[photo].append(record)
        else:
            left_over.append(record)
    pairs = renamed([record.photo for record in left_over], [each for each in photos if each not in by_photo])
    for record in left_over:
        if record.photo in pairs:
            by_photo[pairs[record.photo]].append(record)
    return dict(by_photo), [record for record in left_over if record.photo not in pairs]


def _by_people(records: Sequence[Record]) -> Sequence[Record]:
    return [record for record in records if not record.by_machine] or records


def _agreed(records: Sequence[Record], photo: Path) -> BoxedPhoto:
    """People keep one set in two formats. That is harmless until one of them is corrected."""
    records = _by_people(records)
    first, *others = (placed(record, photo) for record in records)
    for record, other in zip(records[1:], others, strict=True):
        if not _same_boxes(first, other):
            raise FileError(
                record.file, f"it and {records[0].file} label {photo.name} differently; remove one"
            )
    return first


def _same_boxes(first: BoxedPhoto, second: BoxedPhoto) -> bool:
    """In any order, since tools shuffle them."""
    names, others = (np.array([*map(folded, each.names)], str) for each in (first, second))
    alike = (names[:, None] == others) & (np.abs(first.xyxy[:, None] - second.xyxy) <= 2).all(axis=2)
    return len(names) == len(others) and bool(alike.any(axis=0).all() and alike.any(axis=1).all())
