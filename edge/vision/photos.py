"""Photo files as upright 8-bit RGB. Training and grading both read through here."""

import math
import os
import re
import struct
import warnings
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pi_heif import register_heif_opener
from PIL import ExifTags, Image, UnidentifiedImageError

from edge.errors import FileError

MAX_PIXELS = 250_000_000  # phones reach 200 million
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
_FORMATS = ("JPEG", "MPO", "PNG", "WEBP", "HEIF", "TIFF", "BMP", "GIF", "AVIF")
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

register_heif_opener()
Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS or 0, MAX_PIXELS)
warnings.filterwarnings("ignore", module=r"PIL\.")  # remarks on malformed EXIF, which phones write


@dataclass(frozen=True)
class Photo:
    rgb: np.ndarray
    size_wh: tuple[int, int]  # upright and as stored; `rgb` may have been decoded smaller

    @property
    def scale(self) -> tuple[float, float]:
        """Stored pixels to one of `rgb`, across and down."""
        return self.size_wh[0] / self.rgb.shape[1], self.size_wh[1] / self.rgb.shape[0]


def read_photo(path: Path | str, detail_px: int | None = DETAIL_PX, max_decoded: int = MAX_PIXELS) -> Photo:
    """Decode by content, whatever the suffix says. With `detail_px=None`, at full size.

    `max_decoded` bounds the pixels held in memory, for boards that have little.
    """
    try:
        size = Path(path).stat().st_size
        if size == 0:
            raise FileError(path, "the file is empty")
        if size > MAX_BYTES:
            raise FileError(path, f"it is over the limit of {MAX_BYTES // 10**6} MB; save it smaller")
        with Image.open(path) as image:
            if image.format not in _FORMATS:
                raise UnidentifiedImageError
            stored_wh = image.size
            if detail_px:
                image.draft("RGB", (detail_px, detail_px))
            if math.prod(stored_wh) > MAX_PIXELS:
                raise Image.DecompressionBombError
            if math.prod(image.size) > max_decoded:
                raise FileError(path, _too_large(max_decoded))
            return _decode(image, stored_wh)
    except UnidentifiedImageError as error:
        raise FileError(path, "it is not a photo; use JPEG, PNG, HEIC, WebP, TIFF or BMP") from error
    except Image.DecompressionBombError as error:
        raise FileError(path, _too_large(MAX_PIXELS)) from error
    except MemoryError as error:
        raise FileError(path, "there is not enough memory to decode it; save it smaller") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or f"the photo is damaged ({error}); replace or remove it"
        raise FileError(path, " ".join(cause.split())) from error


def _too_large(limit: int) -> str:
    return f"it is over the limit of {limit / 10**6:g} megapixels; save it smaller"


def _decode(image: Image.Image, stored_wh: tuple[int, int]) -> Photo:
    image.load()
    # Not `exif_transpose`: it rewrites the tags too, and fails on those of many phones.
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError, struct.error):
        orientation = None
    image = _as_rgb(image)
    if orientation in _TURNS:
        image = image.transpose(_TURNS[orientation])
    short, long = sorted(stored_wh)
    return Photo(np.asarray(image), (long, short) if image.width > image.height else (short, long))


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
        image = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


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
