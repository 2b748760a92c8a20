import json
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from edge import Grader
from edge.vision.boxes import Detections, DetectRule, overlaps
from export.annotations.boxed import BoxedPhoto, NamedBox
from export.annotations.coco import coco_document
from export.annotations.writing import write_boxes
from export.finders.scores import coco_results, score_detections
from tests.export.finders.colour_detector import CLASSES, draw_pile, draw_piles

RULE = DetectRule(64, 64)


def photo_of(*boxes):
    return BoxedPhoto(Path("a.jpg"), (400, 400), boxes)


def test_a_hit_a_miss_and_a_hit_score_as_worked_by_hand():
    truth = photo_of(NamedBox("a", (0, 0, 10, 10)), NamedBox("a", (20, 20, 30, 30)))
    xyxy = np.array([[0, 0, 10, 10], [50, 50, 60, 60], [20, 20, 30, 30.0]])
    scores = score_detections(["a"], [truth], [Detections(xyxy, np.array([[0.9], [0.8], [0.7]]))], RULE)
    assert scores["map50"] == pytest.approx((51 + 50 * 2 / 3) / 101)
    assert (scores["precision"], scores["recall"]) == pytest.approx((2 / 3, 1))
    assert scores["confusion"] == [[2, 0], [1, 0]]


def test_a_wrong_class_shows_in_the_confusion_and_still_ranks_second():
    found = Detections(np.array([[0, 0, 10, 10.0]]), np.array([[0.3, 0.6]]))
    scores = score_detections(["a", "b"], [photo_of(NamedBox("a", (0, 0, 10, 10)))], [found], RULE)
    assert scores["confusion"][0] == [0, 1, 0]
    assert (scores["map50"], scores["map50_as_graded"], scores["recall"]) == pytest.approx((1, 0, 0))


def test_finding_nothing_scores_zero():
    nothing = Detections(np.zeros((0, 4)), np.zeros((0, 1)))
    scores = score_detections(["a"], [photo_of(NamedBox("a", (0, 0, 10, 10)))], [nothing], RULE)
    assert scores["map50"] == scores["precision"] == scores["recall"] == 0


@pytest.mark.parametrize("seed", range(3))
def test_average_precision_agrees_with_pycocotools(seed):
    rng, truths, rankings = np.random.default_rng(seed), [], []
    for count in rng.integers(0, 8, 25):
        corners = rng.uniform(0, 300, (count + 2, 2))
        xyxy = np.hstack([corners, corners + rng.uniform(20, 90, (count + 2, 2))])
        labels = rng.integers(3, size=count + 2)
        boxes = zip(labels, xyxy.tolist(), rng.random(count) < 0.1, strict=False)
        truths.append(photo_of(*(NamedBox("abc"[label], tuple(box), crowd) for label, box, crowd in boxes)))
        shares = 0.7 * rng.dirichlet(np.ones(4), count + 2) + 0.3 * np.eye(4)[labels]
        rankings.append(Detections(xyxy + rng.uniform(-9, 9, xyxy.shape), shares))
    scores = score_detections(list("abcd"), truths, rankings, RULE)

    coco = COCO()
    coco.dataset = coco_document(truths, list("abcd"))
    coco.createIndex()
    oracle = COCOeval(coco, coco.loadRes(coco_results(rankings)), "bbox")
    oracle.evaluate()
    oracle.accumulate()
    oracle.summarize()
    assert [scores["map50_95"], scores["map50"]] == pytest.approx(oracle.stats[:2])
    by_class = oracle.eval["precision"][0, :, :3, 0, -1].mean(axis=0)
    assert [each["map50"] for each in scores["by_class"].values()] == pytest.approx(by_class)


@pytest.mark.parametrize(("zoom", "margin"), [(1, 0), (5, 0), (3, 1)])
def test_grader_gives_one_box_per_fruit_in_the_pictures_own_pixels(detector, zoom, margin):
    rgb, boxes = draw_pile(CLASSES * 2, np.random.default_rng(1))
    lowest = int(max(box.xyxy[3] for box in boxes))
    picture = cv2.resize(rgb[:lowest] if margin else rgb, None, fx=zoom, fy=zoom)
    fruits = Grader(detector).grade(picture)
    overlap = overlaps(np.array([box.xyxy for box in boxes]) * zoom, np.array([each.box for each in fruits]))
    assert len(fruits) == 6
    assert overlap.max(axis=1).min() > 0.75
    assert [fruits[index].label for index in overlap.argmax(axis=1)] == [box.name for box in boxes]


@pytest.mark.parametrize("shape", [(128, 192, 3), (1, 1, 3), (1, 900, 3)])
def test_an_empty_scene_has_no_fruit(detector, shape):
    assert Grader(detector).grade(np.full(shape, 150, np.uint8)) == []


def test_evaluate_is_the_same_in_every_format_and_order_of_classes(detector, tmp_path, ripeline):
    piles, results = draw_piles(tmp_path / "piles", 5), []
    for format_name, classes in (("yolo", CLASSES[::-1]), ("voc", CLASSES), ("coco", sorted(CLASSES))):
        write_boxes(tmp_path / format_name, piles, classes, format_name)
        results.append(json.loads(ripeline("evaluate", detector, tmp_path / format_name, "--json").stdout))
    assert results[0] == results[1] == results[2]
    assert (results[0]["map50"], results[0]["boxes"]) == pytest.approx((1, 15))
    assert "mAP50-95" in ripeline("evaluate", detector, tmp_path / "voc").stdout


def test_machine_labels_are_never_scored_against(detector, tmp_path, ripeline, refusal):
    first, *rest = draw_piles(tmp_path / "piles", 3)
    rest = [replace(each, by_machine=True) for each in rest]
    write_boxes(tmp_path / "mixed", [first, *rest], CLASSES, "yolo")
    write_boxes(tmp_path / "machine", rest, CLASSES, "voc")
    assert json.loads(ripeline("evaluate", detector, tmp_path / "mixed", "--json").stdout)["photos"] == 1
    assert "no boxes that a person drew" in refusal("evaluate", detector, tmp_path / "machine")


def test_a_class_that_the_model_lacks_is_named(detector, tmp_path, refusal):
    [pile] = draw_piles(tmp_path / "piles", 1)
    write_boxes(tmp_path / "set", [replace(pile, boxes=(NamedBox("rype", (0, 0, 9, 9)),))], ["rype"], "voc")
    assert 'no class "rype"; did you mean "ripe"?' in refusal("evaluate", detector, tmp_path / "set")
