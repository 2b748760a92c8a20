"""Boxes and grades drawn on a picture, for people to check."""

import colorsys
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from edge.fruit import BLEMISHED, Box, Fruit, Outlines, in_pixels, reframed
from edge.model.figures import figure

DOUBT_COLOUR = (225, 225, 225)
BLEMISH_COLOUR = (255, 60, 255)  # which no fruit has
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
    """Fruit that is `ok` is boxed in its class's colour, and the doubtful in white."""
    caption = f"{fruit.label} {f'{fruit.confidence:.0%}' if fruit.value is None else figure(fruit.value, 4)}"
    if fruit.status == BLEMISHED:
        share = f" {fruit.blemish_percent:.0f}%" if round(fruit.blemish_percent or 0) else ""
        return fruit.box, f"{fruit.status}{share}: {fruit.label}", BLEMISH_COLOUR
    if fruit.status == "ok":
        return fruit.box, caption, class_colour(classes.index(fruit.label) if fruit.value is None else 0)
    return fruit.box, f"{fruit.status}: {caption}", DOUBT_COLOUR


def with_fruits(rgb: np.ndarray, fruits: Sequence[Fruit], classes: Sequence[str]) -> np.ndarray:
    whole = Box(0, 0, rgb.shape[1], rgb.shape[0])
    outlines = [each for fruit in fruits for each in reframed(fruit.blemish_outlines, fruit.box, whole)]
    return with_marks(
        with_outlines(rgb, outlines) if outlines else rgb, [mark_of(fruit, classes) for fruit in fruits]
    )


def with_outlines(rgb: np.ndarray, outlines: Outlines) -> np.ndarray:
    """Damage is ringed and not painted over, so that people can judge it for themselves."""
    picture = Image.fromarray(rgb)
    pen, line_px = ImageDraw.Draw(picture), max(1 + (max(picture.size) > 200), round(max(picture.size) / 500))
    for outline in in_pixels(outlines, Box(0, 0, *picture.size)):
        pen.line([*outline, outline[0]], BLEMISH_COLOUR, line_px, joint="curve")
    return np.asarray(picture)
