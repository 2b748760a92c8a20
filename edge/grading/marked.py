"""Saving copies of graded photos with their boxes drawn."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from PIL import Image

from edge.errors import FileError
from edge.grading.files import Graded
from edge.model.overlay import with_fruits
from edge.vision.photos import Photo, read_photo


def saving_marked(results: Iterable[Graded], folder: Path, classes: Sequence[str]) -> Iterator[Graded]:
    """Passes the results on. The folder must be empty, so that no photo can be overwritten."""
    if any(folder.glob("*")):
        raise FileError(folder, "this folder is not empty; give --save a new one")
    folder.mkdir(parents=True, exist_ok=True)
    used: set[str] = set()
    for result in results:
        if result.error is None:
            rgb = result.rgb
            photo = read_photo(result.file) if rgb is None else Photo(rgb, (rgb.shape[1], rgb.shape[0]))
            scale = 1 / photo.scale[0], 1 / photo.scale[1]
            fruits = [replace(fruit, box=fruit.box.scaled(*scale)) for fruit in result.fruits]
            marked = Image.fromarray(with_fruits(photo.rgb, fruits, classes))
            marked.save(folder / _name(result, used), quality=90)
        yield result


def _name(result: Graded, used: set[str]) -> str:
    """The photo's own, with a number only if that is taken. Some disks do not tell case apart."""
    stem = result.file.stem + ("" if result.frame is None else f"-frame{result.frame}")
    names = (f"{stem}{f'-{number}' if number > 1 else ''}.jpg" for number in count(1))
    name = next(name for name in names if name.casefold() not in used)
    used.add(name.casefold())
    return name
