"""Cutting a fruit out of a picture, at the size that a model takes."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from edge.fruit import Box
from edge.vision.finder import Find

ROUGH_RIM = 0.04  # of a fruit's width, on each side


@dataclass(frozen=True)
class CropRule:
    width: int
    height: int
    masked: bool = False  # trained on fruit cut from their background, not on whole photos
    fit: Literal["pad", "stretch", "centre"] = "pad"  # pad keeps a masked fruit's proportions
    plump: bool | None = None  # whether its fruit never have a waist, as leaves do; None: it was not noted
    rough: bool = False  # whether its outlines come from a network, and may take in some background


@dataclass(frozen=True)
class Crop:
    rgb: np.ndarray
    mask: np.ndarray  # 1 on the fruit, else 0


def resize(image: np.ndarray, width: int, height: int) -> np.ndarray:
    """Going linearly to twice the size first is many times faster than `INTER_AREA` alone."""
    if image.shape[1] < 1.5 * width and image.shape[0] < 1.5 * height:
        return cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)
    twice = (
        image if image.shape[:2] == (2 * height, 2 * width) else cv2.resize(image, (2 * width, 2 * height))
    )
    return cv2.resize(twice, (width, height), interpolation=cv2.INTER_AREA)


def thumbnail(image: np.ndarray, longest: int) -> np.ndarray:
    height, width = image.shape[:2]
    scale = longest / max(height, width)
    return image if scale >= 1 else resize(image, max(1, round(width * scale)), max(1, round(height * scale)))


def cut(rgb: np.ndarray, find: Find, rule: CropRule) -> Crop:
    box = find.box
    pixels = box.of(rgb)
    if find.mask is None or not rule.masked:
        scale_to = _middle if rule.fit == "centre" else resize
        return Crop(scale_to(pixels, rule.width, rule.height), np.ones((rule.height, rule.width), np.uint8))

    part = filled_part(find, rule)
    width, height = part.width, part.height
    if find.shrunk is not None and find.shrunk.shape[1] >= 0.9 * width:
        pixels = find.shrunk
    mask = _inside(find.mask, width, height, ROUGH_RIM * rule.rough)
    margins = (part.top, rule.height - part.bottom, part.left, rule.width - part.right)
    return Crop(
        cv2.copyMakeBorder(resize(pixels, width, height), *margins, cv2.BORDER_CONSTANT),
        cv2.copyMakeBorder(mask, *margins, cv2.BORDER_CONSTANT),
    )


def filled_part(find: Find, rule: CropRule) -> Box:
    """Where a fruit's box lies in its crop."""
    width, height, box = rule.width, rule.height, find.box
    if find.mask is not None and rule.masked and rule.fit == "pad":
        scale = min(width / box.width, height / box.height)
        width, height = max(1, round(box.width * scale)), max(1, round(box.height * scale))
    return Box(0, 0, width, height).moved((rule.width - width) // 2, (rule.height - height) // 2)


def _inside(mask: np.ndarray, width: int, height: int, rim: float) -> np.ndarray:
    """The mask made smooth and a pixel or so smaller: its rim is a blend with the background."""
    soft = cv2.GaussianBlur(mask * np.uint8(255), (5, 5), 0, borderType=cv2.BORDER_CONSTANT)
    x, y = round(rim * width), round(rim * height)
    soft = cv2.copyMakeBorder(resize(soft, width - 2 * x, height - 2 * y), y, y, x, x, cv2.BORDER_CONSTANT)
    return (soft >= int(soft.max()) * 9 // 10).view(np.uint8)  # relative, so that a thin shape keeps its core


def _middle(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    """As torchvision's Resize and CenterCrop, which imported classifiers learnt with."""
    from PIL import Image  # which a belt station otherwise does without

    have, want = np.array(pixels.shape[1::-1]), np.array([width, height])
    scaled = np.maximum(want, (have * (want / have).max() + 1e-6).astype(int))
    corner = np.round((scaled - want) / 2)
    region = (*(corner * have / scaled), *((corner + want) * have / scaled))
    return np.asarray(Image.fromarray(pixels).resize((width, height), Image.Resampling.BILINEAR, region))
