"""Photo files through Pillow."""

import math
import struct
import warnings
from pathlib import Path

import numpy as np
from pi_heif import register_heif_opener
from PIL import ExifTags, Image, UnidentifiedImageError

from edge.errors import FileError

MAX_PIXELS = 250_000_000  # phones reach 200 million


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


def decode(path: Path, detail_px: int | None, max_decoded: int | None) -> tuple[np.ndarray, tuple[int, int]]:
    """The upright pixels, and the upright size as stored."""
    try:
        with Image.open(path) as image:
            if image.format not in _FORMATS:
                raise UnidentifiedImageError
            stored_wh = image.size
            if detail_px:
                image.draft("RGB", (detail_px, detail_px))
            if math.prod(stored_wh) > MAX_PIXELS:
                raise Image.DecompressionBombError
            # A progressive JPEG is held whole, however small it is decoded.
            held_wh = stored_wh if image.info.get("progressive") else image.size
            if max_decoded and math.prod(held_wh) > max_decoded:
                raise FileError(path, _too_large(max_decoded))
            return _upright(image, stored_wh)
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


def _upright(image: Image.Image, stored_wh: tuple[int, int]) -> tuple[np.ndarray, tuple[int, int]]:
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
    return np.asarray(image), (long, short) if image.width > image.height else (short, long)


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
        image = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
