"""Photo files as upright 8-bit RGB. Training and grading both read through here."""

import os
import re
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from edge.errors import FileError, RipelineError

if TYPE_CHECKING:
    from PIL.Image import Image

Picture: TypeAlias = "np.ndarray | Image"

MAX_BYTES = 500_000_000
DETAIL_PX = 720  # a JPEG shrinks as it decodes while its shorter side keeps this many pixels

SUFFIXES = frozenset(
    {
        ".jpg",
        ".jpeg",
        ".jpe",
        ".jfif",
        ".png",
        ".webp",
        ".heic",
        ".heif",
        ".avif",
        ".tif",
        ".tiff",
        ".bmp",
        ".gif",
    }
)


@dataclass(frozen=True)
class Photo:
    rgb: np.ndarray
    size_wh: tuple[int, int]  # upright and as stored; `rgb` may have been decoded smaller

    @property
    def scale(self) -> tuple[float, float]:
        """Stored pixels to one of `rgb`, across and down."""
        return self.size_wh[0] / self.rgb.shape[1], self.size_wh[1] / self.rgb.shape[0]


def read_photo(path: Path | str, detail_px: int | None = DETAIL_PX, max_decoded: int | None = None) -> Photo:
    """Decode by content, whatever the suffix says. With `detail_px=None`, at full size.

    `max_decoded` bounds the pixels held in memory, for boards that have little.
    """
    from edge.vision.decoding import decode  # Pillow costs 6 MB, and a belt station reads no photos

    try:
        size = Path(path).stat().st_size
    except OSError as error:
        raise FileError(path, f"{error.strerror}; check the path") from error
    if size == 0:
        raise FileError(path, "the file is empty")
    if size > MAX_BYTES:
        raise FileError(path, f"it is over the limit of {MAX_BYTES // 10**6} MB; save it smaller")
    return Photo(*decode(Path(path), detail_px, max_decoded))


def pixels_of(picture: Picture) -> np.ndarray:
    """An RGB array as it is, or a PIL image's pixels in the colours that `read_photo` would give."""
    if not isinstance(picture, np.ndarray):
        from PIL.Image import Image

        from edge.vision.decoding import as_rgb

        if not isinstance(picture, Image):
            kind = type(picture).__name__
            raise RipelineError(
                f"expected an RGB array or a PIL image, not {kind}; `grade_file` takes a path"
            )
        picture = np.asarray(as_rgb(picture))
    if picture.dtype != np.uint8 or picture.ndim != 3 or picture.shape[2] != 3 or picture.size == 0:
        raise RipelineError(
            f"expected a height x width x 3 array of uint8, not {picture.shape} of {picture.dtype}"
        )
    return picture


def is_clutter(name: str) -> bool:
    """What operating systems and file servers leave among people's files."""
    return name.startswith(".") or name in ("__MACOSX", "@eaDir", "$RECYCLE.BIN")


def natural_order(path: Path | str) -> list[str | int]:
    """A sort key that puts 2 before 10."""
    parts = re.split(r"(\d+)", str(path))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def list_photos(folder: Path, suffixes: Container[str] = SUFFIXES) -> list[Path]:
    """Every photo in and below `folder`, in natural order."""
    photos: list[Path] = []
    visited = set()
    for parent, folders, names in os.walk(folder, followlinks=True, onerror=_refuse_unreadable):
        visited.add(Path(parent).resolve())
        folders[:] = [n for n in folders if not is_clutter(n) and Path(parent, n).resolve() not in visited]
        photos += [Path(parent, n) for n in names if not is_clutter(n) and Path(n).suffix.lower() in suffixes]
    return sorted(photos, key=natural_order)


def _refuse_unreadable(error: OSError) -> None:
    raise FileError(error.filename, f"{error.strerror}; check the path") from error
