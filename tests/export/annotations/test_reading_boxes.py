import json

import numpy as np
import pytest
from PIL import ExifTags, Image

from edge.errors import FileError
from edge.vision.photos import read_photo
from export.annotations.layout import WHOLE
from export.annotations.reading import Annotations
from export.annotations.writing import write_boxes

BOX = [10, 5, 30, 25]
LINE = "0 0.25 0.375 0.25 0.5\n"


def voc(size=(80, 40), corners=(11, 6, 30, 25), name="ripe"):
    sides = "".join(f"<{k}>{v}</{k}>" for k, v in zip(("xmin", "ymin", "xmax", "ymax"), corners, strict=True))
    size = f"<size><width>{size[0]}</width><height>{size[1]}</height></size>" if size else ""
    return f"<annotation>{size}<object><name>{name}</name><bndbox>{sides}</bndbox></object></annotation>"


def coco(file_name="a.jpg", **box):
    return json.dumps(
        {
            "images": [{"id": 5, "file_name": file_name, "width": 80, "height": 40}],
            "categories": [{"id": 9, "name": "ripe"}, {"id": 0, "name": "parent"}],
            "annotations": [{"image_id": 5, "category_id": 9, "bbox": [10, 5, 20, 20], **box}],
        }
    )


def labelme(shape_type, *points):
    return json.dumps({"shapes": [{"label": "ripe", "shape_type": shape_type, "points": points}]})


def make(root, files):
    """None is a photo. It is a PNG, whatever its name says."""
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            Image.new("RGB", (80, 40)).save(root / name, "PNG")
        else:
            (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def read(data):
    return Annotations(data).first_of("train", WHOLE)


YOLO = {"a.jpg": None, "classes.txt": "ripe"}
SAME = {
    "size of 0": {"a.jpg": None, "a.xml": voc((0, 0))},
    "no size": {"a.jpg": None, "a.xml": voc(None)},
    "resized since": {"a.jpg": None, "a.xml": voc((160, 80), (21, 11, 60, 50))},
    "corners swapped": {"a.jpg": None, "a.xml": voc(corners=(30, 25, 11, 6))},
    "UTF-16 and spaces": {"A.JPG": None, "a.xml": voc(name=" ripe\n").encode("utf-16")},
    "VOC folders": {"JPEGImages/a.jpg": None, "Annotations/a.xml": voc(), "Annotations/._a.xml": b"\0"},
    "Windows text": {
        "a.jpg": None,
        "a.txt": f"\ufeff{LINE}\n".replace("\n", "\r\n"),
        "classes.txt": "\ufeffripe\r\n",
    },
    "polygon": {**YOLO, "a.txt": "0 0.125 0.125 0.375 0.125 0.25 0.625"},
    "names by number": {
        "images/a.jpg": None,
        "labels/a.txt": f"3{LINE[1:]}",
        "x.yml": "names: {3: ripe, 0: no}",
    },
    "two formats alike": {**YOLO, "a.txt": LINE, "a.xml": voc()},
    "COCO with a Windows path": {"images/a.jpg": None, "annotations/all.json": coco("C:\\mine\\a.jpg")},
    "circle": {"a.jpg": None, "a.json": labelme("circle", [20, 15], [26, 23])},
    "rectangle drawn backwards": {"a.jpg": None, "a.json": labelme("rectangle", [30, 25], [10, 5])},
}


@pytest.mark.parametrize("files", SAME.values(), ids=SAME)
def test_files_as_tools_save_them_give_the_same_box(tmp_path, files):
    make(tmp_path, files)
    [photo] = read(tmp_path).photos
    assert (photo.names, photo.xyxy.tolist()) == (["ripe"], [BOX])


REFUSED = {
    "class 1 is not among": {**YOLO, "a.txt": f"1{LINE[1:]}"},
    "in pixels": {**YOLO, "a.txt": "0 20 15 20 20"},
    "expected at least 5": {**YOLO, "a.txt": "0 0.2 0.2"},
    "add data.yaml or classes.txt": {"a.jpg": None, "a.txt": LINE},
    "not a list": {"a.jpg": None, "a.txt": LINE, "data.yaml": "names: ripe"},
    "differently; remove one": {**YOLO, "a.txt": LINE, "a.xml": voc(name="green")},
    "drawn on a picture of 40 x 80": {"a.jpg": None, "a.xml": voc((40, 80))},
    "a.xml: its labels cannot be read": {"a.jpg": None, "a.xml": voc()[:60]},
    "Entit": {"a.jpg": None, "a.xml": '<!DOCTYPE a [<!ENTITY b "c">]>' + voc()},
    "does not list": {"a.jpg": None, "all.json": coco(image_id=6)},
    "could label": {"a.jpg": None, "a.png": None, "a.xml": voc()},
    "give it a name": {"a.jpg": None, "a.xml": voc(name=" ")},
    "no photos with boxes": {"ripe/a.jpg": None},
    "only a test split": {"test/a.jpg": None, "test/a.xml": voc()},
}


@pytest.mark.parametrize(("cause", "files"), REFUSED.items(), ids=list(REFUSED))
def test_what_is_wrong_or_ambiguous_is_named(tmp_path, cause, files):
    make(tmp_path, files)
    with pytest.raises(FileError, match=cause):
        read(tmp_path)


def test_boxes_past_the_edge_are_trimmed_and_those_outside_dropped(tmp_path):
    make(tmp_path, {**YOLO, "a.txt": "0 1 0 0.5 0.5\n0 1.5 0.5 0.1 0.1\n0 0.5 0.5 0 0"})
    assert read(tmp_path).photos[0].xyxy.tolist() == [[60, 0, 80, 10]]


@pytest.mark.parametrize("turn", [5, 6, 7, 8])
def test_boxes_drawn_without_the_exif_turn_land_on_the_fruit(tmp_path, turn):
    stored, exif = np.zeros((40, 80, 3), np.uint8), Image.Exif()
    stored[5:25, 10:30], exif[ExifTags.Base.Orientation] = 255, turn
    make(tmp_path, {"in/a.xml": voc()})
    Image.fromarray(stored).save(tmp_path / "in/a.png", exif=exif)
    write_boxes(tmp_path / "out", read(tmp_path / "in").photos, ["ripe"], "voc")
    for [photo] in (read(tmp_path / "in").photos, read(tmp_path / "out").photos):
        rows, columns = np.nonzero(read_photo(photo.photo).rgb[..., 0] > 127)
        assert photo.xyxy[0] == pytest.approx([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])


@pytest.mark.parametrize(("missing", "blank", "unlabelled"), [(1, 2, 0), (5, 1, 5)])
def test_a_missing_label_file_is_an_empty_photo_only_when_it_is_rare(tmp_path, missing, blank, unlabelled):
    make(tmp_path, {f"{number}.jpg": None for number in range(4 + missing)})
    make(tmp_path, {"classes.txt": "ripe", "0.txt": LINE, "1.txt": LINE, "2.txt": LINE, "3.txt": ""})
    labelled = read(tmp_path)
    assert (sum(not each.boxes for each in labelled.photos), len(labelled.unlabelled)) == (blank, unlabelled)


LAYOUTS = {
    "Roboflow": ("train/{}/a", "valid/{}/b", "train: ../train/images\nval: ../valid/images"),
    "Ultralytics": ("{}/train2017/a", "{}/val2017/b", "train: /elsewhere/train"),
    "own names": ("may/{}/a", "june/{}/b", "train: [may/images]\nval: june/images"),
    "lists": ("{}/a", "{}/b", "train: train.txt\nval: val.txt"),
}


@pytest.mark.parametrize(("first", "second", "paths"), LAYOUTS.values(), ids=LAYOUTS)
def test_splits_are_kept_apart(tmp_path, first, second, paths):
    make(tmp_path, {"data.yaml": f"{paths}\nnames: [ripe]"})
    if ".txt" in paths:
        make(tmp_path, {"train.txt": "./images/a.jpg", "val.txt": "./images/b.jpg"})
    for place in (first, second):
        make(tmp_path, {f"{place.format('images')}.jpg": None, f"{place.format('labels')}.txt": LINE})
    splits = Annotations(tmp_path).splits
    assert {name: [photo.stem for photo in each] for name, each in splits.items()} == {
        "train": ["a"],
        "val": ["b"],
    }
    assert (
        read((tmp_path / second.format("images")).parent if ".txt" not in paths else tmp_path).photos[0].boxes
    )


def test_each_folder_has_its_own_order_of_classes(tmp_path):
    make(tmp_path, {"x/a.jpg": None, "x/a.txt": LINE, "x/classes.txt": "ripe\ngreen"})
    make(tmp_path, {"y/a.jpg": None, "y/a.txt": f"1{LINE[1:]}", "y/classes.txt": "Green\nRipe"})
    labelled = read(tmp_path)
    assert (labelled.classes, [each.names for each in labelled.photos]) == (["ripe", "green"], [["ripe"]] * 2)


@pytest.mark.parametrize(
    ("place", "photos", "boxes"),
    [
        ("formats/labelimg-voc", 3, 12),
        ("formats/labelimg-yolo", 4, 6),
        ("formats/roboflow-coco", 12, 368),
        ("formats/roboflow-coco/_annotations.coco.json", 12, 368),
        ("formats/labelme", 2, 9),
        ("palm-piles/test", 180, 631),
    ],
)
def test_real_exports(data, place, photos, boxes):
    labelled = read(data / place)
    assert (len(labelled.photos), sum(len(each.boxes) for each in labelled.photos)) == (photos, boxes)


def test_two_formats_may_list_the_same_boxes_in_another_order(tmp_path):
    second = "<bndbox><xmin>41</xmin><ymin>21</ymin><xmax>60</xmax><ymax>30</ymax></bndbox>"
    other = f"<object><name>green</name>{second}</object>"
    make(tmp_path, {"a.jpg": None, "a.xml": voc().replace("</annotation>", f"{other}</annotation>")})
    make(tmp_path, {"labels/a.xml": voc().replace("<object>", f"{other}<object>")})
    assert sorted(read(tmp_path).photos[0].names) == ["green", "ripe"]


def test_polygons_are_kept_as_outlines(tmp_path):
    hexagon = [(10, 20), (20, 10), (40, 10), (50, 20), (40, 30), (20, 30)]
    flat = [number for point in hexagon for number in point]
    coco = {
        "images": [{"id": 1, "file_name": "a.png"}],
        "categories": [{"id": 1, "name": "ripe"}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [10, 10, 40, 20], "segmentation": [flat]}],
    }
    forms = {
        "coco": {"labels.json": json.dumps(coco)},
        "labelme": {"a.json": json.dumps({"shapes": [{"label": "ripe", "points": hexagon}]})},
        "yolo": {"classes.txt": "ripe", "a.txt": " ".join(["0", *(str(number / 100) for number in flat)])},
    }
    for form, files in forms.items():
        (tmp_path / form).mkdir()
        Image.new("RGB", (100, 100)).save(tmp_path / form / "a.png")
        for name, text in files.items():
            (tmp_path / form / name).write_text(text)
        [box] = Annotations(tmp_path / form).read(WHOLE).photos[0].boxes
        assert np.array(sorted(box.outline)) * (40, 20) + 10 == pytest.approx(
            np.array(sorted(hexagon)), abs=0.01
        )
