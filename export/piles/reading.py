"""Reading a pile's photos and videos, and finding the fruit that need no teaching."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np

from edge.errors import FileError
from edge.files import write_whole
from edge.parallel import in_parallel
from edge.vision.encoding import as_jpeg
from edge.vision.plain import cut_out
from edge.vision.video import read_video
from export.annotations.boxed import BoxedPhoto
from export.piles import untaught
from export.piles.chores import Step
from export.piles.contents import FruitView, PilePicture, box_points
from export.piles.frames import KeptFrame, kept_frames
from export.piles.pile import Pile
from export.piles.source import Source

SURVEYED_PHOTOS, SURVEYED_FRAMES = 11, 24
STORED_TOGETHER = 12


def has_plain_photos(source: Source) -> bool:
    """It also refuses a pile in which nothing can be read."""
    problems: list[FileError] = []

    def is_plain(file: str) -> bool | None:
        try:
            return cut_out(source.photo(file).rgb) is not None
        except FileError as error:
            problems.append(error)
            return None

    readable = (plain for plain in in_parallel(is_plain, source.photos) if plain is not None)
    if surveyed := list(islice(readable, SURVEYED_PHOTOS)):
        return 2 * sum(surveyed) > len(surveyed)
    for file in source.videos:
        try:
            next(read_video(source.path_of(file)))
            return False
        except FileError as error:
            problems.append(error)
    raise problems[0]


def read_pile(pile: Pile, plain: bool, queued: Sequence[BoxedPhoto] | None = None) -> Iterator[Step]:
    """Only what has not been read before. A queue's photos come with their boxes."""
    source, known = pile.source, {picture.file for picture in pile.pictures.values()}
    boxed = {each.photo.relative_to(source.given.absolute()).as_posix(): each for each in queued or ()}
    stale = [
        pile.pictures[picture]
        for picture, views in pile.views.items()
        if any(view.is_unmeasured for view in views)
    ]

    def read(job: PilePicture | str) -> tuple[PilePicture, list[FruitView]] | None:
        try:
            if isinstance(job, PilePicture):
                picture, views, rgb = job, list(pile.views[job.id]), source.pixels(job)
            else:
                photo = source.photo(job)
                finds = cut_out(photo.rgb, parting=True) if plain and job not in boxed else None
                picture, rgb = PilePicture(job, source.files[job], photo.size_wh, bool(finds)), photo.rgb
                views = _boxes(boxed[job]) if job in boxed else untaught.views_in(finds, rgb)
        except FileError as error:
            pile.note(error)
            return None
        pile.measurer.measure(views, rgb)
        return picture, views

    jobs: list[PilePicture | str] = [*stale]
    jobs += [file for file in (source.photos if queued is None else boxed) if file not in known]
    results = in_parallel(read, jobs)
    for done in range(0, len(jobs), STORED_TOGETHER):
        yield Step("Reading photos", done, len(jobs))
        pile.add([each for each in islice(results, STORED_TOGETHER) if each])
    for file in source.videos:
        if (file, source.files[file]) not in pile.store.videos_read():
            try:
                yield from _read_video(pile, file)
            except FileError as error:
                pile.note(FileError(file, error.cause))


def _boxes(boxed: BoxedPhoto) -> list[FruitView]:
    return [
        FruitView(box_points(*np.divide(box.xyxy, 2 * boxed.size_wh)), "queue", suggested=box.name)
        for box in boxed.boxes
    ]


def _read_video(pile: Pile, file: str) -> Iterator[Step]:
    source = pile.source
    with pile.lock:
        known = {picture.seconds for picture in pile.pictures.values() if picture.file == file}
    yield Step(f"Reading {Path(file).name}")
    frames = kept_frames(source.path_of(file))
    first = list(islice(frames, SURVEYED_FRAMES))
    recent = deque((frame.rgb for frame in first), SURVEYED_FRAMES)  # the light changes in a long video
    plain = untaught.only_fruit_passes(recent)
    for number, frame in enumerate(chain(first, frames)):
        if number >= len(first):
            recent.append(frame.rgb)
        if frame.seconds not in known:
            _add_frame(pile, file, frame, recent if plain else None)
        yield Step(f"Reading {Path(file).name}, at {frame.seconds:.0f} s")
    pile.store.note_read(file, source.files[file])


def _add_frame(pile: Pile, file: str, frame: KeptFrame, plain_among: Sequence[np.ndarray] | None) -> None:
    rgb, views = frame.rgb, []
    size = rgb.shape[1], rgb.shape[0]
    picture = PilePicture(file, pile.source.files[file], size, bool(plain_among), frame.seconds, frame.drift)
    if plain_among:
        views = untaught.views_in_frame(rgb, plain_among)
    write_whole(pile.source.frame_file(picture), as_jpeg(rgb))
    pile.measurer.measure(views, rgb)
    pile.add([(picture, views)])
