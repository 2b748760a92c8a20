"""A folder of photos for each class, perhaps already split into train/, valid/ and test/."""

from pathlib import Path
from typing import Literal

from edge.errors import FileError
from edge.vision.photos import is_clutter, list_photos
from export.datasets.dataset import Layout, Sample, some

Use = Literal["train", "test"]

_SPLITS = (("train", "training"), ("valid", "val", "validation", "dev"), ("test", "testing"))


def read_folder(root: Path, layout: Layout, use: Use, notes: list[str]) -> list[Sample]:
    if not root.is_dir():
        if root.exists():
            raise FileError(root, "it is neither a folder nor a table; give one of those, or a COCO file")
        raise FileError(root, "there is no such folder; give one with a folder of photos for each class")
    depth = 0 if layout.target else 2 if layout.cascade else 1
    samples, loose = [], []
    for top in _folders_to_use(root, use, notes):
        for photo in list_photos(top):
            folders = photo.relative_to(top).parts[:-1]
            if len(folders) >= depth:
                samples.append(Sample(root, str(photo.relative_to(root)), "/".join(folders[:depth]), photo))
            else:
                loose.append(str(photo.relative_to(root)))
    if not samples:
        wanted = (
            "photos; check the path",
            "class folders with photos; make one for each class, or give photos with boxes",
            "nested folders with photos, which a cascade needs; file them as variety/stage/photo.jpg",
        )
        raise FileError(root, f"it has no {wanted[depth]}")
    if loose:
        notes.append(f"Left out, since they are in no class's folder: {some(loose)}.")
    return samples


def _folders_to_use(root: Path, use: Use, notes: list[str]) -> list[Path]:
    """Of data that is already split, the last part is for `evaluate` and the others are for training."""
    inside = _subfolders(root)
    parts = [[each for each in inside if each.name.casefold() in names] for names in _SPLITS]
    if not parts[0] or not _subfolders(parts[0][0]):
        return [root]
    parts = [part for part in parts if part]
    chosen = parts[-1] if use == "test" else [each for part in parts[:-1] or parts for each in part]
    if others := [f"{each.name}/" for each in inside if each not in chosen]:
        used = " and ".join(f"{each.name}/" for each in chosen)
        kept = f"; `ripeline evaluate` scores {parts[-1][0].name}/" if parts[-1][0] not in chosen else ""
        notes.append(f"{root} is already split, so this used {used} and not {some(others)}{kept}.")
    return chosen


def _subfolders(folder: Path) -> list[Path]:
    return sorted(each for each in folder.iterdir() if each.is_dir() and not is_clutter(each.name))
