"""The photos that a pile's labels call for: one of each labelled view, and each outlined scene."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import fsencode
from pathlib import PurePosixPath

import cv2
import numpy as np

from edge.fruit import PICTURE_MARGIN
from edge.vision.crop import thumbnail
from edge.vision.encoding import as_jpeg
from export.datasets.classes import folded
from export.datasets.labelled import PHOTOS, SCENES
from export.piles.contents import FruitView, PilePicture
from export.piles.pile import Pile
from export.piles.source import Source
from export.spreading import evenly
from export.teachers.footage import PICTURE_PX

VIEWS_OF_A_FRUIT = 4
LONGEST_STEM = 50  # characters, so that with its additions a name fits any file system
LARGEST_COPIED = 1_000_000  # bytes; training reads a larger photo at less than its full size anyway


@dataclass(frozen=True)
class WholePhoto:
    picture: PilePicture

    @property
    def suffix(self) -> str:
        return self.picture.path.suffix if self.picture.file_bytes <= LARGEST_COPIED else ".jpg"

    def content(self, source: Source) -> bytes:
        if self.picture.file_bytes <= LARGEST_COPIED:
            return source.path_of(self.picture.file).read_bytes()
        return as_jpeg(source.pixels(self.picture))


@dataclass(frozen=True)
class CloseUp:
    picture: PilePicture
    view: FruitView
    neighbours: Sequence[FruitView]  # to be painted out, so that a plain background stays plain

    def content(self, source: Source) -> bytes:
        rgb = source.pixels(self.picture)
        window = self.view.find_in(rgb).box.around(PICTURE_MARGIN, rgb.shape)
        own, others = (window.of(_covered(views, rgb)) for views in ([self.view], self.neighbours))
        rim = np.ones((max(window.width, window.height) // 30 * 2 + 3,) * 2, np.uint8)
        pixels, others = window.of(rgb).copy(), cv2.dilate(others, rim)
        if others.any() and (bare := (cv2.dilate(own, rim) | others) == 0).any():
            pixels[others > own] = np.median(pixels[bare], axis=0)
        return as_jpeg(pixels)


@dataclass(frozen=True)
class ScenePhoto:
    picture: PilePicture

    def content(self, source: Source) -> bytes:
        return as_jpeg(thumbnail(source.pixels(self.picture), PICTURE_PX))


Copy = WholePhoto | CloseUp | ScenePhoto


def _covered(views: Sequence[FruitView], rgb: np.ndarray) -> np.ndarray:
    mask = np.zeros(rgb.shape[:2], np.uint8)
    for find in (view.find_in(rgb) for view in views):
        find.box.of(mask)[:] |= cv2.resize(find.mask, (find.box.width, find.box.height))
    return mask


def class_photos(pile: Pile, taken: Mapping[str, int]) -> Iterator[tuple[str, Copy]]:
    """By their paths. The names tell `train` which photos are of one fruit.

    A photo of one fruit keeps its own name, which may mean something to `--group`, unless another has it.
    `taken` are the paths in use, with their pictures.
    """
    with pile.lock:
        census, labels = pile.census, pile.labels()
    owners = {folded(path.rpartition("/")[2]): picture for path, picture in taken.items()}
    for album, views, label in zip(census.albums, census.shown, labels, strict=True):
        for view in evenly(views, VIEWS_OF_A_FRUIT) if label else ():
            picture, found = pile.pictures[view.picture], pile.views[view.picture]
            copy: Copy
            if len(found) == 1 and view.is_untaught and not picture.is_frame:
                copy = WholePhoto(picture)
                name = picture.path.stem + copy.suffix
                while owners.setdefault(folded(name), picture.id) != picture.id:
                    name = f"{zlib.crc32(fsencode(picture.path.parent)) % 10_000:04}-{name}"
            else:
                others = [each for each in found if each.origin == "plain" and each is not view]
                copy = CloseUp(picture, view, others if view.origin == "plain" else [])
                name = f"{_stem(pile.pictures[album[0].picture])}_fruit{album[0].id}_view{view.id}.jpg"
            yield f"{PHOTOS}/{label}/{name}", copy


def scene_path(picture: PilePicture) -> PurePosixPath:
    return PurePosixPath(SCENES, f"{_stem(picture)}-{picture.id}.jpg")


def _stem(picture: PilePicture) -> str:
    return picture.path.stem[:LONGEST_STEM]
