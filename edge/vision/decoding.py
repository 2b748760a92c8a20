"""Photo files through Pillow."""

import math
import struct
import threading
from pathlib import Path

import numpy as np
from pi_heif import register_heif_opener
from PIL import ExifTags, Image, UnidentifiedImageError

from edge.errors import FileError

MAX_PIXELS = 250_000_000  # phones reach 200 million
MAX_OTHER_PIXELS = 80_000_000  # for formats that phones do not write, which take far more memory to decode

_FROM_PHONES = ("JPEG", "MPO", "HEIF")
_FORMATS = (*_FROM_PHONES, "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF")
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_LIFTING = threading.Lock()

register_heif_opener()


def decode(path: Path, detail_px: int | None, max_decoded: int | None) -> tuple[np.ndarray, tuple[int, int]]:
    """The upright pixels, and the upright size as stored."""
    try:
        with _opened(path) as image:
            if image.format not in _FORMATS:
                raise UnidentifiedImageError
            stored_wh = image.size
            if detail_px:
                image.draft("RGB", (detail_px, detail_px))
            if math.prod(stored_wh) > (MAX_PIXELS if image.format in _FROM_PHONES else MAX_OTHER_PIXELS):
                raise Image.DecompressionBombError
            # A progressive JPEG is held whole, however small it is decoded.
            held_wh = stored_wh if image.info.get("progressive") else image.size
            if max_decoded and math.prod(held_wh) > max_decoded:
                raise FileError(path, _too_large(f"{max_decoded / 10**6:g} megapixels"))
            return _upright(image, stored_wh)
    except UnidentifiedImageError as error:
        raise FileError(path, "it is not a photo; use JPEG, PNG, HEIC, WebP, TIFF or BMP") from error
    except Image.DecompressionBombError as error:
        limit = (
            f"{MAX_PIXELS // 10**6} megapixels for JPEG and HEIC, or {MAX_OTHER_PIXELS // 10**6} for others"
        )
        raise FileError(path, _too_large(limit)) from error
    except MemoryError as error:
        raise FileError(path, "there is not enough memory to decode it; save it smaller") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or f"the photo is damaged ({error}); replace or remove it"
        raise FileError(path, " ".join(cause.split())) from error


def orientation(path: Path) -> int:
    """The EXIF turn of a photo that `decode` has read."""
    with _opened(path) as image:
        return _turn_of(image)


def _opened(path: Path) -> Image.Image:
    """Pillow's limit is below a phone's largest photos. It is the process's, so it is put straight back."""
    try:
        return Image.open(path)
    except Image.DecompressionBombError:
        with _LIFTING:
            limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MAX_PIXELS
            try:
                return Image.open(path)
            finally:
                Image.MAX_IMAGE_PIXELS = limit


def _too_large(limit: str) -> str:
    return f"it is over the limit of {limit}; save it smaller"


def _turn_of(image: Image.Image) -> int:
    try:
        return image.getexif().get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, ValueError, struct.error):
        return 1


def _upright(image: Image.Image, stored_wh: tuple[int, int]) -> tuple[np.ndarray, tuple[int, int]]:
    drafted = image.size != stored_wh
    image.load()
    # Not `exif_transpose`: it rewrites the tags too, and fails on those of many phones.
    turn = _turn_of(image)
    image = as_rgb(image)
    if turn in _TURNS:
        image = image.transpose(_TURNS[turn])
    if not drafted:  # some formats turn themselves as they load, but none that can be drafted
        return np.asarray(image), image.size
    return np.asarray(image), stored_wh[::-1] if turn in range(5, 9) else stored_wh


def as_rgb(image: Image.Image) -> Image.Image:
    """In 8-bit sRGB, on white where it is transparent."""
    profile = image.info.get("icc_profile")
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
        image = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        mode = "L" if image.mode in ("L", "LA") else "RGB"
        layer = image if image.mode == f"{mode}A" else image.convert(f"{mode}A")
        image = Image.new(mode, image.size, "white")
        image.paste(layer, mask=layer)
    if profile and isinstance(profile, bytes):
        from edge.vision.profiles import in_srgb  # most photos have none, and need not wait for LittleCMS

        image = in_srgb(image if image.mode in ("RGB", "L", "CMYK") else image.convert("RGB"), profile)
    return image if image.mode == "RGB" else image.convert("RGB")
