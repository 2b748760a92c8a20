"""Pascal VOC: an XML file for each photo, as LabelImg saves it."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, indent, tostring

import numpy as np
from defusedxml.ElementTree import fromstring
from supervision.dataset.formats.pascal_voc import detections_from_xml_obj, detections_to_pascal_voc

from export.annotations.boxed import BoxedPhoto, Record
from export.annotations.detections import detections_of, named_boxes
from export.annotations.shapes import box_around, rectangle


def _machine_mark(root: Element) -> str:
    """It holds only for these very boxes. LabelImg also writes over it whenever a person saves."""
    boxes = "|".join(
        text.strip() for fruit in root.findall("object") for text in fruit.itertext() if text.strip()
    )
    return f"machine-labelled by Ripeline, {zlib.crc32(boxes.encode()):08x}"


def read_voc(file: Path, root: Element) -> Record:
    if root.tag != "annotation":
        raise ValueError(f"it begins with <{root.tag}>, and Pascal VOC with <annotation>")
    width, height = (
        float((root.findtext(f"size/{side}") or "").strip() or 0) for side in ("width", "height")
    )
    by_machine = root.findtext("source/database") == _machine_mark(root) and root.get("verified") != "yes"
    turned = []
    for fruit in root.findall("object"):
        for outline in fruit.findall("polygon"):  # supervision would paint each as a full-size mask
            fruit.remove(outline)
        if (corners := _turned_corners(fruit)) is not None:
            turned.append(box_around(fruit.findtext("name") or "", corners))
            root.remove(fruit)
    detections, names = detections_from_xml_obj(root, [], (0, 0))
    return Record(
        file,
        file,
        named_boxes(detections, dict(enumerate(names)), [()] * len(detections)) + turned,
        "Pascal VOC",
        (width, height),
        by_machine=by_machine,
    )


def _turned_corners(fruit: Element) -> np.ndarray | None:
    """roLabelImg has a box of its own, in radians, and CVAT gives the angle as an attribute."""

    def numbers(box: str, names: str) -> np.ndarray:
        return np.array([float(fruit.findtext(f"{box}/{name}") or "") for name in names.split()])

    if fruit.find("robndbox") is not None:
        middle, half = numbers("robndbox", "cx cy"), numbers("robndbox", "w h") / 2
        return rectangle([*middle - half, *middle + half], np.degrees(numbers("robndbox", "angle")[0]))
    if degrees := float(fruit.findtext("attributes/attribute[name='rotation']/value") or 0):
        return rectangle(numbers("bndbox", "xmin ymin xmax ymax"), degrees)
    return None


def voc_files(photos: Iterable[BoxedPhoto], classes: Sequence[str]) -> Iterator[tuple[str, str]]:
    for each in photos:
        shape = (each.size_wh[1], each.size_wh[0], 3)
        root = fromstring(
            detections_to_pascal_voc(detections_of(each, classes), list(classes), each.photo.name, shape)
        )
        root.find("source/database").text = _machine_mark(root) if each.by_machine else "Unknown"
        indent(root)
        yield f"{each.photo.stem}.xml", tostring(root, encoding="unicode") + "\n"
    yield "classes.txt", "".join(f"{name}\n" for name in classes)
