"""Bringing a photo's colours from its embedded profile, such as an iPhone's Display P3, to sRGB."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

_LEVELS = np.arange(0, 256, 15, dtype=np.uint8)
_SWATCHES = np.stack(np.meshgrid(_LEVELS, _LEVELS, _LEVELS), axis=-1).reshape(1, -1, 3)


def in_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    """`image` is RGB, grey or CMYK."""
    transform = _transform(profile, image.mode)
    return transform.apply(image) if transform else image


@lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for sRGB under any of its names, and for a profile that is damaged or of another mode."""
    try:
        transform = ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None
    if mode != "RGB":
        return transform
    moved = np.asarray(transform.apply(Image.fromarray(_SWATCHES)), int) - _SWATCHES
    return transform if np.abs(moved).max() > 1 else None
