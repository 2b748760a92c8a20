"""Drawn piles of fruit, and a real model file that finds them by colour, with no training."""

import numpy as np
import spox
from PIL import Image

from edge.model.card import Card, Thresholds
from edge.simulation.drawing import SKINS, DrawnFruit
from edge.vision.boxes import DetectRule
from export.annotations.boxed import BoxedPhoto, NamedBox
from export.graphs.model_file import build, sealed
from export.graphs.ops import floats, ints, op, reshape, to_float, total

CLASSES = list(SKINS)
SIZE_WH = (192, 128)
DIAMETER = 40


def draw_pile(names, rng, diameter=DIAMETER):
    """A picture of up to six fruit, and their boxes."""
    rgb, boxes = rng.integers(140, 160, (*SIZE_WH[::-1], 3), np.uint8), []
    for name, place in zip(names, rng.permutation(6), strict=False):
        x, y = 32 + 64 * np.array([place % 3, place // 3]) + rng.integers(-8, 9, 2)
        DrawnFruit.random(SKINS[name], rng).paint(rgb, x, y, diameter)
        corners = np.array([x, y, x, y]) + np.array([-1, -1, 1, 1]) * diameter / 2
        boxes.append(NamedBox(name, tuple(corners.tolist())))
    return rgb, tuple(boxes)


def draw_piles(folder, count, seed=0, stem="pile", diameter=DIAMETER):
    """Photo files with a fruit of each class."""
    folder.mkdir(parents=True, exist_ok=True)
    rng, piles = np.random.default_rng(seed), []
    for number in range(count):
        rgb, boxes = draw_pile(CLASSES, rng, diameter)
        piles.append(BoxedPhoto(folder / f"{stem}{number}.png", SIZE_WH, boxes))
        Image.fromarray(rgb).save(piles[-1].photo, compress_level=1)
    return piles


def colour_detector(size_wh=SIZE_WH, diameter=DIAMETER, multiple=None):
    """The file's bytes. A cell scores by how much of a fruit-sized square around it has a skin's hue."""
    stride, side = 4, round(0.35 * diameter) * 2
    image = spox.argument(spox.Tensor(np.uint8, ("height", "width", 3)))
    pixels = op.add(to_float(image), floats(1))
    hues = op.unsqueeze(op.div(pixels, total(pixels, [2], keep=True)), ints([2]))
    skins = np.array([*SKINS.values()]) / np.sum([*SKINS.values()], axis=1, keepdims=True)
    close = to_float(op.less(total(op.abs(op.sub(hues, floats(skins))), [3]), floats(0.2)))
    planes = op.unsqueeze(op.transpose(close, perm=(2, 0, 1)), ints([0]))
    filled = op.average_pool(planes, kernel_shape=(side, side), strides=(stride, stride))
    steps = op.add(op.mul(op.reduce_max(filled, axes=[1]), floats(0)), floats(stride))
    y, x = (reshape(op.cumsum(steps, ints(axis), exclusive=1), -1, 1) for axis in (2, 3))
    boxes = op.add(op.concat([x, y, x, y], axis=1), floats((side + np.array([-1, -1, 1, 1]) * diameter) / 2))
    scores = op.transpose(reshape(op.pow(filled, floats(2)), len(skins), -1), perm=(1, 0))
    rule = DetectRule(*size_wh, multiple, found=0.4, overlap=0.2, fruit_px=diameter)
    card = Card(task="detect", classes=CLASSES, detect=rule, thresholds=Thresholds(unsure=0.5))
    return sealed(build({"image": image}, {"boxes": boxes, "probabilities": scores}), card)
