from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pycocotools.coco import COCO

from export.annotations.boxed import BoxedPhoto, NamedBox
from export.annotations.classes import class_names
from export.annotations.reading import Annotations
from export.annotations.writing import FORMATS, write_boxes

AWKWARD = ["no", "007", "1e3", "a: b", "<ripe> & 'red'", "# x", "[x]", "null", "over ripe", "熟した", "é"]
names = st.one_of(st.sampled_from(AWKWARD), st.text(st.characters(categories=("L", "N", "P")), min_size=1))
stems = st.sampled_from(["a", "A", "img 1", "v1.2", "桃", "classes", "train", "data"])


@st.composite
def labelled_sets(draw):
    classes = class_names(draw(st.lists(names, min_size=1, max_size=4)))

    def span(length):
        start = draw(st.floats(0, length - 2))
        return start, draw(st.floats(start + 2, length))

    def box(width, height):
        (left, right), (top, bottom) = span(width), span(height)
        return NamedBox(draw(st.sampled_from(classes)), (left, top, right, bottom))

    photos = []
    for stem in draw(st.lists(stems, min_size=1, max_size=3)):
        size = draw(st.tuples(st.integers(4, 300), st.integers(4, 300)))
        boxes = tuple(box(*size) for _ in range(draw(st.integers(0, 3))))
        photos.append((stem, size, boxes, draw(st.booleans())))
    return classes, photos


@pytest.mark.parametrize("first", FORMATS)
@settings(max_examples=25)
@given(drawn=labelled_sets(), second=st.sampled_from(list(FORMATS)))
def test_boxes_classes_and_marks_survive_any_two_formats(first, second, drawn):
    classes, specified = drawn
    with TemporaryDirectory() as name:
        photos = []
        for number, (stem, *rest) in enumerate(specified):
            photos.append(BoxedPhoto(Path(name, str(number), f"{stem}.png"), *rest))
            photos[-1].photo.parent.mkdir()
            Image.new("RGB", photos[-1].size_wh).save(photos[-1].photo)
        current = photos
        for folder, format_name in ((Path(name, "one"), first), (Path(name, "two"), second)):
            copies = write_boxes(folder, current, classes, format_name)
            read = {each.photo: each for each in Annotations(folder).for_training().photos}
            assert len(read) == len(photos)
            current = [read[each.photo] for each in copies]
    for was, now in zip(photos, current, strict=True):
        assert (now.names, now.size_wh, now.by_machine) == (was.names, was.size_wh, was.by_machine)
        # VOC holds whole pixels.
        np.testing.assert_allclose(now.xyxy, was.xyxy, atol=0.51 if "voc" in (first, second) else 0.01)


def test_pycocotools_loads_what_is_written(tmp_path):
    Image.new("RGB", (40, 30)).save(tmp_path / "a.png")
    photo = BoxedPhoto(tmp_path / "a.png", (40, 30), (NamedBox("b", (1, 2, 11, 22)),))
    write_boxes(tmp_path / "set", [photo], ["a", "b"], "coco")
    coco = COCO(str(tmp_path / "set/annotations.json"))
    [box] = coco.loadAnns(coco.getAnnIds(catIds=coco.getCatIds(catNms=["b"])))
    assert box["bbox"] == [1, 2, 10, 20]
