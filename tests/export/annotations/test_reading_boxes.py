import json

import numpy as np
import pytest
from PIL import ExifTags, Image

from edge.errors import FileError
from edge.vision.photos import read_photo
from export.annotations.reading import Annotations
from export.annotations.recognising import holds_boxes
from export.annotations.writing import write_boxes
from export.splits import WHOLE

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


def cvat(shape):
    return f'<annotations><image name="x/a.jpg" width="80" height="40">{shape}</image></annotations>'


def studio_result(**value):
    value = value or {"x": 12.5, "y": 12.5, "width": 25, "height": 50, "rectanglelabels": ["ripe"]}
    return {"original_width": 80, "original_height": 40, "value": value}


def studio(*results, image="/data/upload/3/1f2e3d4c-a.jpg"):
    return json.dumps([{"data": {"image": image}, "annotations": [{"result": results or [studio_result()]}]}])


STUDIO_BRUSH = studio_result(rle=[0, 1], brushlabels=["ripe"])


def make(root, files):
    """None is a photo. It is a PNG, whatever its name says."""
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            Image.new("RGB", (80, 40)).save(root / name, "PNG")
        else:
            (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def read(data):
    return Annotations(data).for_training()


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
    "keypoints": {
        "a.jpg": None,
        "a.txt": f"{LINE[:-1]} 0.2 0.2 0.3 0.6",
        "a.yaml": "{kpt_shape: [2, 2], names: [ripe]}",
    },
    "keypoints with flags": {**YOLO, "a.txt": f"{LINE[:-1]} 0.2 0.2 2 0.3 0.6 1"},
    "a blank line among the classes": {
        "a.jpg": None,
        "a.txt": f"2{LINE[1:]}",
        "classes.txt": "green\n\nripe\n",
    },
    "a log among the labels": {**YOLO, "a.txt": LINE, "metrics.json": '{"a": 1}\n{"a": 2}'},
    "a prefix on the label": {
        "images/a (1).jpg": None,
        "labels/0a1b2c30-a_1.txt": LINE,
        "classes.txt": "ripe",
    },
    "the suffix kept": {**YOLO, "a.jpg.txt": LINE},
    "DOTA": {"images/a.jpg": None, "labelTxt/a.txt": "gsd:null\n10 15 20 5 30 15 20 25 ripe 0"},
    "CVAT's mask in COCO": {
        "a.jpg": None,
        "b.json": coco(
            iscrowd=1, segmentation={"counts": [], "size": [40, 80]}, attributes={"occluded": False}
        ),
    },
    "CVAT box": {
        "a.jpg": None,
        "b.xml": cvat('<box label="ripe" xtl="10" ytl="5" xbr="30" ybr="25"/><tag label="x"/>'),
    },
    "CVAT polygon": {"a.jpg": None, "b.xml": cvat('<polygon label="ripe" points="10,5;30,5;20,25"/>')},
    "CVAT ellipse": {"a.jpg": None, "b.xml": cvat('<ellipse label="ripe" cx="20" cy="15" rx="10" ry="10"/>')},
    "CVAT mask": {
        "a.jpg": None,
        "b.xml": cvat('<mask label="ripe" left="10" top="5" width="20" height="20"/>'),
    },
    "CVAT video": {
        "images/frame_000002.PNG": None,
        "images/frame_000003.PNG": None,
        "b.xml": '<annotations><track label="ripe"><box frame="2" xtl="10" ytl="5" xbr="30" ybr="25"/>'
        '<box frame="3" outside="1" xtl="1" ytl="1" xbr="9" ybr="9"/></track></annotations>',
    },
    "Label Studio": {"a.jpg": None, "b.json": studio()},
    "Label Studio, local": {"my a.jpg": None, "b.json": studio(image="/data/local-files/?d=x/my%20a.jpg")},
    "Label Studio, label apart": {
        "a.jpg": None,
        "b.json": studio(
            studio_result(x=25, y=37.5, radiusX=12.5, radiusY=25) | {"id": "x"},
            {"id": "x", "value": {"labels": ["ripe"]}},
        ),
    },
    "Label Studio, minimal": {
        "a.jpg": None,
        "b.json": json.dumps([{"id": 1, "image": "s3://x/a.jpg", "label": [studio_result()["value"]]}]),
    },
}
# Each is 20 x 10 with its middle at 20, 15, and then turned by a quarter.
TURNED = {
    "COCO": ("b.json", coco(bbox=[10, 10, 20, 10], attributes={"rotation": 90})),
    "CVAT": ("b.xml", cvat('<box label="ripe" xtl="10" ytl="10" xbr="30" ybr="20" rotation="90"/>')),
    "Label Studio": (
        "b.json",
        studio(studio_result(x=31.25, y=12.5, width=25, height=25, rotation=90, rectanglelabels=["ripe"])),
    ),
    "VOC from CVAT": (
        "a.xml",
        voc(corners=(10, 10, 30, 20)).replace(
            "</object>",
            "<attributes><attribute><name>rotation</name><value>90</value></attribute></attributes></object>",
        ),
    ),
    "roLabelImg": (
        "a.xml",
        "<annotation><object><name>ripe</name><robndbox><cx>20</cx><cy>15</cy><w>20</w><h>10</h>"
        "<angle>1.570796</angle></robndbox></object></annotation>",
    ),
    "LabelMe": ("a.json", labelme("oriented_rectangle", [25, 5], [25, 25], [15, 25], [15, 5])),
}


@pytest.mark.parametrize(("name", "text"), TURNED.values(), ids=TURNED)
def test_a_turned_box_gives_the_upright_one_around_it(tmp_path, name, text):
    make(tmp_path, {"a.jpg": None, name: text})
    assert read(tmp_path).photos[0].xyxy[0] == pytest.approx([15, 5, 25, 25], abs=0.001)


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
    "category 9 has no name": {"a.jpg": None, "all.json": coco().replace('"ripe"', "null")},
    "again as UTF-8": {
        "a.jpg": None,
        "a.xml": ('<?xml version="1.0" encoding="gb2312"?>' + voc(name="熟")).encode("gb2312"),
    },
    "name the classes differently": {**YOLO, "a.txt": LINE, "x.yaml": "names: [a]", "y.yaml": "names: [b]"},
    "photos that are not there, such as b.xml": {"a.jpg": None, "b.xml": voc()},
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


def test_only_its_own_labels_can_say_that_a_photo_has_no_fruit(tmp_path, capsys):
    make(tmp_path, {f"{name}.jpg": None for name in [*range(8), "empty", "none", "dot", "outside"]})
    make(tmp_path, {"classes.txt": "ripe", **{f"{number}.txt": LINE for number in range(8)}})
    make(tmp_path, {"empty.txt": "", "dot.json": labelme("point", [9, 9]), "outside.txt": "0 2 2 0.1 0.1"})
    make(tmp_path, {"gone.txt": LINE, "notes.txt": "picked on Tuesday"})
    labelled = read(tmp_path)
    assert [each.photo.stem for each in labelled.photos if not each.boxes] == ["empty"]
    assert [photo.stem for photo in labelled.unlabelled] == ["dot", "none", "outside"]
    said = capsys.readouterr().err
    assert "read 8 boxes on 9 photos" in said
    assert "1 labels whose photos are missing, such as gone.txt" in said
    assert "2 shapes that give no box" in said


@pytest.mark.parametrize(
    "annotations",
    [[], [{"was_cancelled": True, "result": []}], [{"result": [STUDIO_BRUSH, studio_result()]}]],
)
def test_a_task_that_nobody_finished_or_that_has_a_brush_leaves_its_photo_unlabelled(tmp_path, annotations):
    other = {
        "data": {"image": "b.jpg"},
        "annotations": annotations,
        "predictions": [{"result": [studio_result()]}],
    }
    make(tmp_path, {"a.jpg": None, "b.jpg": None, "all.json": json.dumps([*json.loads(studio()), other])})
    assert [photo.name for photo in read(tmp_path / "all.json").unlabelled] == ["b.jpg"]


def test_the_yaml_that_is_given_names_the_classes_and_its_path_is_followed(tmp_path):
    for split in ("may", "june"):
        make(tmp_path, {f"sets/fruit/images/{split}/a.jpg": None, f"sets/fruit/labels/{split}/a.txt": LINE})
    make(tmp_path, {"sets/fruit/data.yaml": "names: [apple]"})
    for paths in (
        "path: ../../sets/fruit\ntrain: images/may\nval: images/june",
        "path: ../sets/fruit\ntrain: images/may\nval: images/june",
        f"train: {tmp_path}/sets/fruit/images/may\nval: ..\\..\\sets\\fruit\\images\\june",
    ):
        make(tmp_path, {"yolo/data/mine.yaml": f"{paths}\nnames: [ripe]"})
        annotations = Annotations(tmp_path / "yolo/data/mine.yaml")
        [first], [second] = annotations.for_training().photos, annotations.for_scoring().photos
        assert (first.photo.parent.name, second.photo.parent.name, first.names) == ("may", "june", ["ripe"])


@pytest.mark.parametrize(
    ("folders", "names", "boxes"),
    [
        ("wrap/train wrap/valid", "ripe ripe", True),
        ("monday tuesday", "ripe green", True),
        ("may/images june/images", "ripe ripe", True),
        ("ripe green", "ripe green", False),
        ("ripe green", "tomato tomato", False),
    ],
)
def test_boxes_are_told_from_class_folders(tmp_path, folders, names, boxes):
    for folder, name in zip(folders.split(), names.split(), strict=True):
        make(tmp_path, {f"{folder}/a.jpg": None, f"{folder}/a.xml": voc(name=name)})
    assert holds_boxes(tmp_path) == boxes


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
