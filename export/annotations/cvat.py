"""CVAT's own XML: one file for all the photos, or for the frames of a video."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from xml.etree.ElementTree import Element

import numpy as np

from export.annotations.boxed import Record
from export.annotations.shapes import box_around, ellipse, rectangle
from export.splits import split_named

_WITH_AREA = ("box", "polygon", "ellipse", "mask")


def read_cvat(file: Path, root: Element) -> list[Record]:
    classes = [label.findtext("name") or "" for label in root.iterfind("meta/*/labels/label")]

    def record(
        photo: str, shapes: Iterable[Element], sides: Iterable[str | None], subset: str = ""
    ) -> Record:
        shapes, (width, height) = list(shapes), (float(side or 0) for side in sides)
        boxes = [box_around(each.attrib["label"], _points(each)) for each in shapes if each.tag in _WITH_AREA]
        return Record(
            file,
            file.parent / subset / PureWindowsPath(photo).as_posix(),
            boxes,
            "CVAT XML",
            (width, height),
            classes=[name for name in classes if name],
            other_shapes=len(shapes) - len(boxes),
            split=split_named(subset),
        )

    frames = defaultdict(list)
    for track in root.iterfind("track"):
        for shape in track:
            if "frame" in shape.attrib and shape.get("outside") != "1":
                shape.set("label", track.attrib["label"])
                frames[int(shape.attrib["frame"])].append(shape)
    video_wh = [root.findtext(f".//original_size/{side}") for side in ("width", "height")]
    return [
        *(
            record(image.attrib["name"], image, map(image.get, ("width", "height")), image.get("subset", ""))
            for image in root.iterfind("image")
        ),
        *(record(f"frame_{number:06}.png", shapes, video_wh) for number, shapes in frames.items()),
    ]


def _points(shape: Element) -> np.ndarray:
    def numbers(names: str) -> np.ndarray:
        return np.array([float(shape.attrib[name]) for name in names.split()])

    degrees = float(shape.get("rotation") or 0)
    if shape.tag == "box":
        return rectangle(numbers("xtl ytl xbr ybr"), degrees)
    if shape.tag == "ellipse":
        return ellipse(numbers("cx cy"), numbers("rx ry"), degrees)
    if shape.tag == "mask":
        return rectangle([*numbers("left top"), *numbers("left top") + numbers("width height")])
    return np.array([point.split(",") for point in shape.attrib["points"].split(";")], float)
