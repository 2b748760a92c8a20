"""Scenes that were outlined in `label`, so that the large models need not be asked again."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from edge.errors import FileError
from edge.vision.photos import read_photo
from export.annotations.coco import FILE_NAME
from export.annotations.parsing import records_in
from export.annotations.yolo import find_legend
from export.datasets.boxed import find_of
from export.datasets.labelled import IN_DOUBT
from export.spreading import evenly
from export.teachers.footage import MOST_PHOTOS, Still
from export.teachers.outlining import Outlined
from export.teachers.shapes import Shape


def read_outlined(folders: Sequence[Path]) -> tuple[list[Still], list[Outlined]]:
    """Of more than are needed, those that a person checked go first."""
    legend_of = partial(find_legend, given=None)
    records = [each for folder in folders for each in records_in(folder / FILE_NAME, True, legend_of)]
    checked = evenly([each for each in records if not each.by_machine], MOST_PHOTOS)
    stills, outlined = [], []
    for record in checked + evenly([each for each in records if each.by_machine], MOST_PHOTOS - len(checked)):
        photo = read_photo(record.photo, detail_px=None)
        shapes = [(box.name == IN_DOUBT, Shape.of(find_of(box), photo.size_wh)) for box in record.boxes]
        fruit, doubtful = ([shape for doubt, shape in shapes if doubt == kind] for kind in (False, True))
        stills.append(Still(record.photo.name, photo.rgb))
        outlined.append(Outlined(fruit, doubtful, [1.0] * len(fruit)))
    if not any(each.fruit for each in outlined):
        raise FileError(folders[0], "no fruit is outlined in it; tap some in `ripeline label`")
    return stills, outlined
