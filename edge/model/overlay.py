"""Boxes and grades drawn on a picture, for people to check."""

import colorsys
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from edge.fruit import Fruit
from edge.model.figures import figure

DOUBT_COLOUR = (225, 225, 225)
Colour = tuple[int, int, int]
Mark = tuple[Sequence[float], str, Colour]  # corners, caption, colour


def class_colour(index: int) -> Colour:
    """Steps of the golden ratio keep any number of hues apart."""
    red, green, blue = colorsys.hsv_to_rgb((0.3 + 0.618 * index) % 1, 0.6, 1)
    return round(red * 255), round(green * 255), round(blue * 255)


def with_marks(rgb: np.ndarray, marks: Sequence[Mark]) -> np.ndarray:
    picture = Image.fromarray(rgb)
    pen, line_px = ImageDraw.Draw(picture), max(2, round(max(picture.size) / 400))
    font = ImageFont.load_default(max(13, 7 * line_px))
    for corners, _, colour in marks:
        pen.rectangle(tuple(corners), outline=colour, width=line_px)
    for corners, caption, colour in marks:  # last, so that no line crosses a caption
        if not caption:
            continue
        _, _, width, height = pen.textbbox((line_px, 0), caption, font)
        left, top = max(0, min(corners[0], picture.width - width - line_px)), corners[1]
        pen.rectangle((left, top, left + width + line_px, top + height + line_px), colour)
        pen.text((left + line_px, top), caption, "black", font)
    return np.asarray(picture)


def mark_of(fruit: Fruit, classes: Sequence[str]) -> Mark:
    """Fruit that is `ok` is boxed in its class's colour, and the rest in white."""
    caption = f"{fruit.label} {f'{fruit.confidence:.0%}' if fruit.value is None else figure(fruit.value, 4)}"
    if fruit.status == "ok":
        return fruit.box, caption, class_colour(classes.index(fruit.label) if fruit.value is None else 0)
    return fruit.box, f"{fruit.status}: {caption}", DOUBT_COLOUR


def with_fruits(rgb: np.ndarray, fruits: Sequence[Fruit], classes: Sequence[str]) -> np.ndarray:
    return with_marks(rgb, [mark_of(fruit, classes) for fruit in fruits])
