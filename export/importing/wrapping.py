"""Giving a foreign graph the inputs and outputs of a Ripeline model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import spox

from edge.errors import FileError
from edge.model.card import Card, Thresholds
from edge.vision.boxes import DetectRule
from edge.vision.crop import CropRule
from export.graphs.model_file import build, sealed
from export.graphs.ops import Var, floats, ints, op, to_float
from export.importing.foreign import Foreign, read_foreign

# What is taken from pixels that run from 0 to 1, and what they are then divided by.
SCALINGS = {
    "0..1": (0, 1),
    "-1..1": (0.5, 0.5),
    "imagenet": ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
}
MOST_END_TO_END_ROWS = 1000
# The overlap at which each family's own predictor suppresses a box. End-to-end models need none.
OVERLAPS = {"v5": 0.45, "v8": 0.7, "end-to-end": 1.0}


def wrapped(
    source: Path,
    names: Sequence[str] = (),
    size: int | None = None,
    found: float = 0.25,
    unsure: float = 0.5,
    scaling: str | None = None,
) -> tuple[bytes, Card]:
    foreign = read_foreign(source, names, size)
    layout, (width, height) = _layout(foreign), foreign.size_wh
    detects = layout in OVERLAPS
    any_size = foreign.any_size and detects

    image = spox.argument(spox.Tensor(np.uint8, ("height", "width", 3) if any_size else (height, width, 3)))
    scaling = _scaling(foreign, layout, scaling)
    answer = _answer(foreign, image, scaling)
    if detects:
        outputs = _candidates(answer, layout, len(foreign.classes))
    else:
        outputs = {"probabilities": answer if layout == "classifier" else op.softmax(answer, axis=0)}

    multiple = int(foreign.metadata.get("stride", 32)) if any_size else None
    card = Card(
        task="detect" if detects else "classify",
        classes=foreign.classes,
        crop=None if detects else CropRule(width, height, fit="centre"),
        detect=DetectRule(width, height, multiple, found, OVERLAPS[layout], imported=True)
        if detects
        else None,
        thresholds=Thresholds(unsure=unsure),
        recipe={
            "name": "imported",
            "file": source.name,
            "layout": layout,
            "scaling": scaling,
            "licence": str(foreign.metadata.get("license", "")),
        },
    )
    return sealed(build({"image": image}, outputs), card), card


def _layout(foreign: Foreign) -> str:
    shape, count, metadata = foreign.answer.shape[1:], len(foreign.classes), foreign.metadata
    if shape == (count,):
        if foreign.answer.min() >= 0 and np.isclose(foreign.answer.sum(), 1, atol=0.01):
            return "classifier"
        return "v5 classifier" if foreign.from_yolo else "classifier of logits"  # they end before the softmax
    if len(shape) == 2:
        # Pixels show in the width and height of some box. RT-DETR's rows look like YOLO's in all else.
        boxes = foreign.answer[0, :4] if shape[0] == 4 + count else foreign.answer[0, :, :4]
        if 0 < np.abs(boxes).max() < 2:
            raise FileError(
                foreign.path,
                "its boxes are fractions of the picture, as RT-DETR's are; export a YOLO detector",
            )
        # A YOLOv5 of one class has six columns too, but thousands of rows, and it names no task.
        if shape[1] == 6 and ("task" in metadata or shape[0] <= MOST_END_TO_END_ROWS):
            return "end-to-end"
        if shape[0] == 4 + count:
            return "v8"
        if shape[1] == 5 + count:
            return "v5"
    raise FileError(
        foreign.path,
        f"its output of shape {foreign.answer.shape} is not that of a YOLO detector or a classifier with "
        f"{count} classes; check the model, and --names if you gave them",
    )


def _scaling(foreign: Foreign, layout: str, given: str | None) -> str:
    """A network that is fed the wrong range still answers, and with confidence."""
    if foreign.dtype.kind != "f":
        if foreign.dtype != np.uint8 or given not in (None, "0..255"):
            raise FileError(foreign.path, f"it takes pixels as {foreign.dtype}; export it with float inputs")
        return "0..255"
    if given or foreign.from_yolo or layout in OVERLAPS:
        return given or ("imagenet" if layout == "v5 classifier" else "0..1")
    raise FileError(
        foreign.path,
        "it does not say how its pixels were scaled in training; give --scaling imagenet (PyTorch), "
        "-1..1 (Teachable Machine), 0..1 or 0..255",
    )


def _answer(foreign: Foreign, image: Var, scaling: str) -> Var:
    pixels = to_float(image)
    if scaling != "0..255":
        origin, spread = SCALINGS[scaling]
        pixels = op.div(op.sub(op.div(pixels, floats(255)), floats(origin)), floats(spread))
    if not foreign.channels_last:
        pixels = op.transpose(pixels, perm=(2, 0, 1))
    batch = op.cast(op.unsqueeze(pixels, ints([0])), to=foreign.dtype)
    first, *_ = spox.inline(foreign.model)(batch).values()
    return to_float(op.squeeze(first, ints([0])))


def _candidates(answer: Var, layout: str, count: int) -> dict[str, Var]:
    rows = op.transpose(answer, perm=(1, 0)) if layout == "v8" else answer

    def columns(start: int, stop: int) -> Var:
        return op.slice(rows, ints([start]), ints([stop]), ints([1]))

    if layout == "end-to-end":
        is_class = op.equal(op.cast(op.round(columns(5, 6)), to=np.int64), ints(np.arange(count)))
        # The order of faint rows differs from one processor to the next, which would fail the self-test.
        clear = to_float(op.greater(columns(4, 5), floats(0.01)))
        return {
            "boxes": op.mul(columns(0, 4), clear),
            "probabilities": op.mul(to_float(is_class), columns(4, 5)),
        }
    middles, halves = columns(0, 2), op.mul(columns(2, 4), floats(0.5))
    scores = columns(4, 4 + count) if layout == "v8" else op.mul(columns(4, 5), columns(5, 5 + count))
    return {
        "boxes": op.concat([op.sub(middles, halves), op.add(middles, halves)], axis=1),
        "probabilities": scores,
    }
