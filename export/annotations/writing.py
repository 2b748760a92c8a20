"""Labelled photos as a new folder that other tools open."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PIL import Image

from edge.errors import FileError
from edge.parallel import in_parallel
from edge.progress import progress
from edge.vision.decoding import orientation
from edge.vision.photos import read_photo
from export.annotations.boxed import BoxedPhoto
from export.annotations.classes import folded
from export.annotations.coco import coco_files
from export.annotations.voc import voc_files
from export.annotations.yolo import yolo_files

FORMATS = {"voc": voc_files, "yolo": yolo_files, "coco": coco_files}
_OPENED_BY_ALL = (".jpg", ".jpeg", ".png")


def write_boxes(
    folder: Path,
    photos: Sequence[BoxedPhoto],
    classes: Sequence[str],
    format_name: str,
    stems: Sequence[str] | None = None,
) -> list[BoxedPhoto]:
    """Copies of the photos, named by `stems` if given, and their labels. Returns the copies.

    The folder appears whole or not at all, and never in place of one that a person may have worked in.
    """
    if folder.exists():
        raise FileError(folder, "it is already there, and may hold someone's labels; choose another folder")
    partial = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    images = "images" if format_name == "yolo" else ""
    (partial / images).mkdir(parents=True)
    named = zip(photos, _distinct(stems or [each.photo.stem for each in photos]), strict=True)
    copying = in_parallel(lambda pair: _copied(pair[0], partial / images, pair[1]), named)
    copies = list(progress(copying, f"Writing {folder}", len(photos)))
    for name, text in FORMATS[format_name](copies, classes):
        (partial / name).parent.mkdir(exist_ok=True)
        (partial / name).write_text(text, encoding="utf-8")
    partial.rename(folder)
    return [replace(each, photo=folder / images / each.photo.name) for each in copies]


def _distinct(stems: Sequence[str]) -> list[str]:
    """Cameras reuse names from folder to folder, and classes.txt must not pass for a photo's labels."""
    taken, distinct = {"classes", "annotations", "machine-labelled"}, []
    for number, stem in enumerate(stems):
        while folded(stem) in taken:
            stem = f"{stem}-{number}"
        taken.add(folded(stem))
        distinct.append(stem)
    return distinct


def _copied(boxed: BoxedPhoto, folder: Path, stem: str) -> BoxedPhoto:
    """Tools disagree about EXIF turns, and few open HEIC, so such photos are saved upright as JPEG."""
    suffix = boxed.photo.suffix
    if suffix.lower() in _OPENED_BY_ALL and orientation(boxed.photo) == 1:
        return replace(boxed, photo=shutil.copyfile(boxed.photo, folder / f"{stem}{suffix}"))
    copy = folder / f"{stem}.jpg"
    Image.fromarray(read_photo(boxed.photo, detail_px=None).rgb).save(copy, quality=95)
    return replace(boxed, photo=copy)
