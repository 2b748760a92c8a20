"""Labelled photos from a YOLO, VOC or LabelMe folder, or from a COCO file."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import ParseError

import numpy as np

from edge.errors import FileError
from edge.parallel import in_parallel
from edge.progress import console, progress
from edge.vision.photos import list_photos, natural_order
from export.annotations.boxed import BoxedPhoto, BoxedSet, Record
from export.annotations.classes import class_names, folded, respelt
from export.annotations.coco import is_coco, read_coco
from export.annotations.labelme import is_labelme, read_labelme
from export.annotations.layout import WHOLE, PhotoIndex, Splits, label_files
from export.annotations.placing import placed
from export.annotations.voc import read_voc
from export.annotations.yolo import find_legend, read_yolo

MAX_LABEL_BYTES = 500_000_000
MAX_CLASSES = 1000
MOSTLY_LABELLED = 0.75


class Annotations:
    """An index of the labels under `data`. Photos are opened only when their split is read."""

    def __init__(self, data: Path, identity: Callable[[str], str] = folded) -> None:
        """A label is for the photo whose stem has the same `identity`."""
        if not data.exists():
            raise FileError(
                data, "there is no such file or folder; give a YOLO or VOC folder, or a COCO file"
            )
        self.source, data = data, data.absolute()
        if data.suffix.lower() in (".yaml", ".yml"):
            data = data.parent
        root, files = (data, label_files(data)) if data.is_dir() else (_coco_root(data), [data])
        own = list_photos(root)
        index = PhotoIndex(own, identity)
        self._legend = cache(find_legend)
        self._records: dict[Path, list[Record]] = defaultdict(list)
        lost = []
        for record in (record for file in files for record in self._parse(file, index)):
            if photo := index.find(record.photo, record.file):
                self._records[photo].append(record)
            else:
                lost.append(record.photo.name)
        if lost:
            console.print(
                f"{self.source}: left out the labels of {len(lost)} missing photos, such as {lost[0]}"
            )

        self.splits: dict[str, list[Path]] = defaultdict(list)
        if data.is_dir():
            rule = Splits(root, [f for f in files if f.suffix == ".txt" and not index.has_stem(f.stem)])
            for photo in own:
                records = self._records.get(photo)
                self.splits[rule.of(photo, records[0].file if records else None)].append(photo)
        else:
            self.splits[WHOLE] = sorted(self._records, key=natural_order)
        self.splits = {name: each for name, each in self.splits.items() if self._records.keys() & each}

    @property
    def files(self) -> set[Path]:
        """Those that label a photo."""
        return {record.file for records in self._records.values() for record in records}

    def first_of(self, *splits: str, blanks: bool = True) -> BoxedSet:
        """The first of `splits` that there is."""
        for split in splits:
            if split in self.splits:
                return self.read(split, blanks)
        if self.splits:
            raise FileError(self.source, f"it has only a {min(self.splits)} split; add a train split")
        raise FileError(
            self.source, "it has no photos with boxes; give a YOLO, VOC or LabelMe folder, or a COCO file"
        )

    def read(self, split: str, blanks: bool = True) -> BoxedSet:
        """With `blanks`, the odd photo that has no label file in a YOLO set is one with no fruit."""
        everything = self.splits[split]
        records = {photo: self._records[photo] for photo in everything if photo in self._records}
        if blanks:
            records |= {photo: [Record(photo, photo, [])] for photo in self._blanks(everything)}
        labelled = [photo for photo in everything if photo in records]
        read = in_parallel(lambda photo: _agreed(records[photo], photo), labelled)
        photos = list(progress(read, "Reading labels", len(labelled)))

        lists = dict.fromkeys(tuple(record.classes) for each in records.values() for record in each)
        counts = Counter(box.name for each in photos for box in each.boxes)
        used = sorted(counts, key=lambda name: (natural_order(folded(name)), -counts[name]))
        classes = class_names([*(name for names in lists for name in names), *used])
        if len(classes) > MAX_CLASSES:
            raise FileError(self.source, f"it has over {MAX_CLASSES} classes; name a class, not each fruit")
        unlabelled = [photo for photo in everything if photo not in records]
        return BoxedSet(self.source, respelt(photos, classes), classes, unlabelled)

    def _blanks(self, photos: Sequence[Path]) -> list[Path]:
        """YOLO tools save no file for an empty photo. Where many lack one, labelling is unfinished."""
        in_folder = Counter(photo.parent for photo in photos)
        as_yolo = Counter(p.parent for p in photos if p in self._records and self._records[p][0].fractions)
        return [
            photo
            for photo in photos
            if photo not in self._records
            and as_yolo[photo.parent] >= MOSTLY_LABELLED * in_folder[photo.parent]
        ]

    def _parse(self, file: Path, index: PhotoIndex) -> Iterator[Record]:
        suffix, has_photo = file.suffix.lower(), index.has_stem(file.stem)
        if suffix in (".txt", ".xml") and not has_photo:
            return  # a list of classes, a note, or the labels of a photo that was deleted
        if file.stat().st_size > MAX_LABEL_BYTES:
            raise FileError(file, f"it is over the limit of {MAX_LABEL_BYTES // 10**6} MB; split the set")
        try:
            if suffix == ".txt":
                yield read_yolo(file, self._legend(file.parent))
            elif suffix == ".xml":
                yield read_voc(file)
            elif is_coco(document := json.loads(file.read_bytes())):
                yield from read_coco(file, document)
            elif is_labelme(document):
                yield read_labelme(file, document)
        except (ValueError, LookupError, TypeError, AttributeError, ParseError, RecursionError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else " ".join(str(error).split())
            raise FileError(
                file, f"its labels cannot be read ({cause[:200].rstrip('.')}); correct or save them again"
            ) from error


def _coco_root(file: Path) -> Path:
    return file.parent.parent if folded(file.parent.name) == "annotations" else file.parent


def _agreed(records: Sequence[Record], photo: Path) -> BoxedPhoto:
    """People keep one set in two formats. That is harmless until one of them is corrected."""
    records = [record for record in records if not record.by_machine] or records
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
