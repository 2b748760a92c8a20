"""Grading many files: photos, videos and tables."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from edge.errors import FileError, RipelineError
from edge.fruit import Fruit
from edge.model.card import Card
from edge.model.grader import Grader, Sensors
from edge.parallel import in_parallel
from edge.tables.cells import is_table
from edge.tables.grading import Readings, grade_readings
from edge.tables.photo_rows import PhotoRows
from edge.vision import video
from edge.vision.photos import list_photos

EVERY_S = 1.0


@dataclass(frozen=True)
class Graded:
    file: Path
    fruits: Sequence[Fruit] = ()
    error: str | None = None
    row: int | None = None  # of a table, as a spreadsheet numbers it
    frame: int | None = None  # of a video, from 0
    seconds: float = 0.0
    rgb: np.ndarray | None = None  # that frame


def grade_files(
    grader: Grader, paths: Iterable[Path], sensors: Path | None = None, every_s: float = EVERY_S
) -> Iterator[Graded]:
    """Photos and frames, each with its row of `sensors`; or tables, if the model takes no picture."""
    if not grader.card.takes_pictures:
        return (result for path in paths for result in _grade_rows(grader, path))
    files = [
        file
        for path in paths
        for file in (path.is_dir() and (list_photos(path) or list_photos(path, video.SUFFIXES))) or [path]
    ]
    readings_of = _readings_by_photo(grader.card, files, sensors)

    def grade(picture: Graded) -> Graded:
        file = picture.file
        try:
            if picture.error:
                return picture
            if picture.rgb is not None:
                return replace(picture, fruits=grader.grade(picture.rgb, readings_of(file)))
            return Graded(file, grader.grade_file(file, readings_of(file)))
        except FileError as error:
            return Graded(file, error=error.cause)

    return in_parallel(grade, (picture for file in files for picture in _pictures(file, every_s)))


def _pictures(file: Path, every_s: float) -> Iterator[Graded]:
    """Yet to be graded. A photo is left for a worker to read."""
    if file.is_dir():
        yield Graded(file, error="there are no photos in this folder")
    elif not video.is_video(file):
        yield Graded(file)
    else:
        try:
            for number, seconds, rgb in video.frames_every(file, every_s):
                yield Graded(file, frame=number, seconds=seconds, rgb=rgb)
        except FileError as error:
            yield Graded(file, error=error.cause)


def _readings_by_photo(card: Card, photos: list[Path], table: Path | None) -> Callable[[Path], Sensors]:
    if not card.sensors:
        return lambda photo: {}
    if table is None:
        raise RipelineError(f"this model also needs {', '.join(card.sensors)}; give their table as --sensors")
    readings = Readings(table, card.sensors)
    rows = PhotoRows(readings.table, photos)
    return lambda photo: readings.of_row(rows.row_of(photo))


def _grade_rows(grader: Grader, path: Path) -> Iterator[Graded]:
    try:
        if not is_table(path):
            raise FileError(path, "this model grades rows of a table, not photos; give a .csv or .xlsx file")
        readings = Readings(path, grader.card.sensors)
    except FileError as error:
        yield Graded(path, error=error.cause)
        return
    for row, line in enumerate(readings.table.lines):
        try:
            yield Graded(path, [grade_readings(grader, readings.of_row(row))], row=line)
        except FileError as error:
            yield Graded(path, error=error.cause, row=line)
