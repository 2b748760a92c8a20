"""One file with both. The finder here is scripted, so none of this needs PyTorch."""

import json
import shutil

import cv2
import numpy as np
import onnx
import pytest

from edge import Grader, read_photo
from edge.model.card import Card
from edge.model.decision import with_votes
from edge.simulation.drawing import DrawnFruit
from export.annotations.recognising import holds_boxes
from export.annotations.writing import write_boxes
from tests.export.finders.colour_detector import CLASSES, draw_pile, draw_piles

QUICK = "--recipe", "handcrafted"


@pytest.fixture(scope="module")
def pile():
    rgb, boxes = draw_pile(["ripe", "ripe", "ripe", "unripe", "turning"], np.random.default_rng(3))
    return rgb, sorted(boxes, key=lambda box: box.xyxy)


def grades(model, rgb):
    return [fruit.grade for fruit in sorted(Grader(model).grade(rgb), key=lambda fruit: fruit.box)]


def test_the_finder_finds_and_the_grader_grades(finding_model, pile):
    rgb, boxes = pile
    fruits = sorted(Grader(finding_model).grade(rgb), key=lambda fruit: fruit.box)
    assert sorted(fruit.grade for fruit in fruits) == sorted(box.name for box in boxes)
    onnx.checker.check_model(finding_model, full_check=True)
    assert Grader(finding_model).card.format == 2


def test_what_is_found_and_was_never_taught_is_unknown(finding_model):
    rgb, rng = np.full((128, 192, 3), 150, np.uint8), np.random.default_rng(0)
    DrawnFruit.random((192, 44, 36), rng).paint(rgb, 96, 64, 40)
    rgb[44:84:2, 76:116] = rgb[44:84:2, 76:116] // 6
    assert grades(finding_model, rgb) == ["unknown"]


def test_a_close_up_is_graded_although_scenes_never_showed_fruit_so_large(finding_model, photos, ripeline):
    scores = json.loads(ripeline("evaluate", finding_model, photos, "--json").stdout)
    assert (scores["accuracy"], scores["not_found"]) == (1, 0)


@pytest.mark.parametrize("how", ["--against", "--finder", "-o"])
def test_retraining_keeps_the_finder_and_learns_a_new_class(
    finding_model, photos, pile, tmp_path, ripeline, how
):
    shutil.copytree(photos, tmp_path / "photos")
    (tmp_path / "photos/turning").rename(tmp_path / "photos/orange")
    old, new = shutil.copy(finding_model, tmp_path / "old.onnx"), tmp_path / "new.onnx"
    options = ("-o", new := old) if how == "-o" else (how, old, "-o", new)
    assert "Keeping the finder" in ripeline("train", tmp_path / "photos", *QUICK, *options).stderr
    assert sorted(grades(new, pile[0])) == ["orange", "ripe", "ripe", "ripe", "unripe"]
    assert Grader(new).card.seal.self_test["scores"] == Grader(finding_model).card.seal.self_test["scores"]


def test_a_model_of_other_fruit_is_replaced_whole(finding_model, photos, tmp_path, ripeline):
    for old, new in (("ripe", "plum"), ("unripe", "lime")):
        shutil.copytree(photos / old, tmp_path / "photos" / new)
    ripeline("train", tmp_path / "photos", *QUICK, "-o", shutil.copy(finding_model, tmp_path / "m.onnx"))
    assert (Grader(tmp_path / "m.onnx").card.detect, Grader(tmp_path / "m.onnx").card.format) == (None, 1)


def test_one_class_is_enough_with_a_finder(finding_model, photos, pile, tmp_path, ripeline, refusal):
    shutil.copytree(photos / "ripe", tmp_path / "photos/tomato")
    train = "train", tmp_path / "photos", *QUICK, "-o", tmp_path / "m.onnx"
    assert "--scenes" in refusal(*train)
    assert "counts and sizes" in ripeline(*train, "--finder", finding_model).stdout
    assert sorted(grades(tmp_path / "m.onnx", pile[0])) == ["tomato"] * 3 + ["unknown"] * 2


def test_a_finders_recipe_may_name_the_grader_for_a_finder_that_is_kept(
    finding_model, photos, tmp_path, ripeline
):
    (recipe := tmp_path / "finder.toml").write_text('task = "detect"\ngrader = "plain"\n')
    ripeline("train", photos, "--recipe", recipe, "--finder", finding_model, "-o", tmp_path / "m.onnx")
    assert Grader(tmp_path / "m.onnx").finder.taught


def test_a_model_with_no_finder_has_none_to_keep(model, photos, tmp_path, refusal):
    assert "no finder" in refusal("train", photos, *QUICK, "--finder", model, "-o", tmp_path / "m.onnx")


@pytest.mark.parametrize("form", ["yolo", "voc", "coco"])
def test_boxes_are_recognised_and_teach_the_grader(finding_model, tmp_path, ripeline, form):
    write_boxes(tmp_path / "set", draw_piles(tmp_path / "drawn", 10), CLASSES, form)
    model = tmp_path / "m.onnx"
    ripeline("train", tmp_path / "set", *QUICK, "--finder", finding_model, "-o", model)
    assert (sorted(Grader(model).card.classes), Grader(model).card.scores["samples"]) == (sorted(CLASSES), 30)
    assert json.loads(ripeline("evaluate", model, tmp_path / "set", "--json").stdout)["map50_as_graded"] > 0.9


def test_class_folders_stay_class_folders_whatever_lies_in_them(photos, tmp_path):
    shutil.copytree(photos, tmp_path / "photos")
    (tmp_path / "photos/ripe/000.txt").write_text("picked on Tuesday")
    assert not holds_boxes(tmp_path / "photos")


def test_a_finder_has_a_say_only_among_the_classes_that_it_learnt():
    card = Card(task="classify", classes=["new", "b", "a"], finder_classes=["a", "gone", "b"], finder_say=0.8)
    shares = with_votes(np.array([0.2, 0.5, 0.3]), np.array([0.9, 0.05, 0.05]), card)
    assert (shares[0], shares.sum(), shares.argmax()) == (0.2, pytest.approx(1), 2)


def test_a_video_is_graded_frame_by_frame_and_each_is_summed_up(finding_model, pile, tmp_path, ripeline):
    clip = tmp_path / "row.mp4"
    film = cv2.VideoWriter(str(clip), cv2.VideoWriter.fourcc(*"mp4v"), 10, pile[0].shape[1::-1])
    for _ in range(25):
        film.write(pile[0][..., ::-1])
    film.release()
    result = ripeline("grade", finding_model, clip, "--json", "--save", tmp_path / "marked")
    lines = [*map(json.loads, result.stdout.splitlines())]
    assert [(line["frame"], line["seconds"], len(line["fruits"])) for line in lines] == [
        (0, 0, 5),
        (10, 1, 5),
        (20, 2, 5),
    ]
    assert read_photo(tmp_path / "marked/row-frame20.jpg").size_wh == (192, 128)
    assert (
        ripeline("grade", finding_model, clip, "--every", 2).stdout.count(" s: 5 fruit, 60% ripe, 20%") == 2
    )


def test_a_broken_video_does_not_stop_the_rest(finding_model, photos, tmp_path, ripeline):
    (tmp_path / "cut.mp4").write_bytes(b"\0\0\0 ftypisom")
    result = ripeline("grade", finding_model, tmp_path / "cut.mp4", photos / "ripe/000.jpg", "--json")
    broken, photo = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, photo["fruits"][0]["label"]) == (1, "ripe")
    assert "not a video" in broken["error"]


def test_compare_and_evaluate_cut_fruit_out_of_boxes_for_a_grader_alone(tmp_path, ripeline):
    write_boxes(tmp_path / "set", draw_piles(tmp_path / "drawn", 6), CLASSES, "coco")
    model, asked = tmp_path / "m.onnx", ("--feature", "mean-lab", "--classifier", "ridge")
    ripeline("compare", tmp_path / "set", *asked, "--report", tmp_path / "c.html", "-o", model)
    scores = json.loads(ripeline("evaluate", model, tmp_path / "set", "--json").stdout)
    assert (scores["samples"], scores["accuracy"]) == (18, 1)
