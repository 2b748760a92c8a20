"""A folder of photos for each class."""

import unicodedata
from collections import Counter
from pathlib import Path

from edge.errors import FileError
from edge.vision.photos import list_photos, natural_order
from export.datasets.dataset import Dataset, Sample

MAX_CLASSES = 1000


def read_class_folders(root: Path) -> Dataset:
    if not root.is_dir():
        raise FileError(
            root, "there is no such folder; give one that holds a folder of photos for each class"
        )
    # macOS stores accents apart from their letters, and people type them joined.
    samples = [
        Sample(photo, unicodedata.normalize("NFC", photo.relative_to(root).parts[0]))
        for photo in list_photos(root)
        if photo.parent != root
    ]
    if not samples:
        raise FileError(
            root, "it has no class folders with photos; make one for each class, such as ripe/ and green/"
        )
    return Dataset(root, samples, sorted({sample.label for sample in samples}, key=natural_order))


def check_trainable(dataset: Dataset) -> None:
    if len(dataset.classes) < 2:
        raise FileError(dataset.source, f'"{dataset.classes[0]}" is the only class; add a folder for another')
    if len(dataset.classes) > MAX_CLASSES:
        raise FileError(
            dataset.source, f"it has over {MAX_CLASSES} classes; give a folder per class, not per fruit"
        )
    for name, count in Counter(sample.label for sample in dataset.samples).items():
        if count < 2:
            raise FileError(
                dataset.source / name, "this class has one photo, so none can be held out; add more"
            )
