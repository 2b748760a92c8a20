"""The user's photos and videos. They are only read, and nothing outside them is."""

import zlib
from os import fsencode
from pathlib import Path

import numpy as np

from edge.errors import FileError
from edge.vision import video
from edge.vision.photos import SUFFIXES, Photo, list_photos, read_photo
from export.piles.contents import PilePicture

GONE = "it is no longer in the pile; its labels and any copy of it are kept, and come back with it"
OUTSIDE = "it is a link to a file outside the pile; copy the file itself in"


class Source:
    def __init__(self, given: Path, folder: Path) -> None:
        """`folder` is where the labels go."""
        if not given.exists():
            raise FileError(given, "there is no such folder or video; check the path")
        if given.resolve().is_relative_to(folder.resolve()) or folder.resolve().is_relative_to(
            given.resolve()
        ):
            raise FileError(folder, f"it overlaps {given}, which is only read; give -o a folder elsewhere")
        self.given, self._frames = given, folder / ".frames"
        self._root = given.resolve() if given.is_dir() else given.resolve().parent
        found = list_photos(self._root, SUFFIXES | video.SUFFIXES) if given.is_dir() else [given.resolve()]
        self.notices: list[str] = []  # why files are left out
        self.files: dict[str, int] = {}  # each one's size
        for path in found:
            file = path.relative_to(self._root).as_posix()
            try:
                self.files[file] = self.path_of(file).stat().st_size
            except FileError as error:
                self.notices.append(str(error))
        if not self.files:
            why = f"nothing in it can be read ({self.notices[0]})" if found else "it has no photos or videos"
            raise FileError(given, f"{why}; give a folder of photos, or a video")
        # Mixed, so that the first few to be read stand for the whole pile.
        mixed = sorted(self.files, key=lambda file: zlib.crc32(fsencode(file)))
        self.photos = [file for file in mixed if not video.is_video(Path(file))]
        self.videos = [file for file in self.files if video.is_video(Path(file))]

    def path_of(self, file: str) -> Path:
        path = (self._root / file).resolve()
        if not path.is_relative_to(self._root):
            raise FileError(file, OUTSIDE)
        if not path.is_file():
            raise FileError(file, GONE)
        return path

    def has(self, picture: PilePicture) -> bool:
        """As of when the pile was opened."""
        return self.files.get(picture.file) == picture.file_bytes

    def frame_file(self, picture: PilePicture) -> Path:
        """Seeking in a video is slow and inexact, so the frames in use are kept as photos."""
        key = zlib.crc32(fsencode(picture.file))
        return self._frames / f"{key:08x}-{picture.file_bytes}-{picture.seconds:.4f}.jpg"

    def photo(self, file: str) -> Photo:
        try:
            return read_photo(self.path_of(file))
        except FileError as error:
            raise FileError(file, error.cause) from error

    def pixels(self, picture: PilePicture) -> np.ndarray:
        if picture.is_frame:
            return read_photo(self.frame_file(picture), detail_px=None).rgb
        if self.path_of(picture.file).stat().st_size != picture.file_bytes:
            raise FileError(picture.file, "it has been changed; start `ripeline label` again to read it anew")
        return self.photo(picture.file).rgb
