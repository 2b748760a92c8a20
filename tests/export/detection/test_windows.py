from pathlib import Path

import cv2
import numpy as np
import pytest

from export.annotations.boxed import BoxedPhoto, NamedBox
from export.detection.holdout import choose_held_out, divide, scene_groups
from export.detection.recipe import DetectorRecipe, plan_for
from export.detection.windows import Scene, batch_of, window_on


def test_boxes_follow_their_fruit_and_hue_does_not_move():
    rgb = np.full((200, 300, 3), 100, np.uint8)
    cv2.ellipse(rgb, (150, 100), (30, 14), 0, 0, 360, (160, 90, 40), -1)
    scene, rng = Scene(rgb, np.array([[120, 86, 181, 115.0]]), np.array([0])), np.random.default_rng(0)
    for window in (window_on(scene, 256, rng) for _ in range(30)):
        hue, saturation, _ = cv2.split(cv2.cvtColor(window.rgb, cv2.COLOR_RGB2HSV))
        left, top, width, height = cv2.boundingRect((saturation > 90).astype(np.uint8))
        assert window.xyxy[0] == pytest.approx([left, top, left + width, top + height], abs=2)
        assert np.median(hue[saturation > 90]) == pytest.approx(12.5, abs=1)


@pytest.mark.parametrize(("side", "size", "stride"), [(1200, 416, 16), (200, 416, 8), (40, 640, 8)])
def test_small_fruit_gets_a_finer_network(side, size, stride):
    photo = BoxedPhoto(Path("a.jpg"), (4000, 3000), (NamedBox("a", (0, 0, side, side)),))
    plan = plan_for(DetectorRecipe(), [photo])
    assert (plan.size, plan.stride) == (size, stride)


def test_no_clip_is_on_both_sides_and_no_machine_label_is_scored():
    photos = [
        BoxedPhoto(
            Path(f"clip{clip}-{frame}.jpg"), (9, 9), (NamedBox("ab"[clip % 2], (0, 0, 5, 5)),), frame > 1
        )
        for clip in range(14)
        for frame in range(4)
    ]
    groups, _ = scene_groups(Path(), [each.photo for each in photos], r"clip\d+")
    division = divide(photos, groups, choose_held_out(photos, groups))
    clips = [{each.photo.stem.split("-")[0] for each in side} for side in (division.training, division.late)]
    assert [len(clips[0]), len(clips[1]), len(clips[0] & clips[1])] == [12, 2, 0]
    assert sorted(each.names[0] for each in division.held_out) == ["a", "a", "b", "b"]
    assert not any(each.by_machine for each in division.held_out)


@pytest.mark.parametrize("side", [None, 224])
def test_labels_follow_fruit_that_is_swapped_or_mirrored(side):
    scenes = []
    for number in range(8):
        rgb = np.zeros((100, 160, 3) if number % 3 else (160, 100, 3), np.uint8)
        rgb[10:50, 30:70, number % 3] = 200
        scenes.append(Scene(rgb, np.array([[30, 10, 70, 50.0]]), np.array([number % 3])))
    pictures, boxes, labels = batch_of(scenes, side, np.random.default_rng(0))
    for rgb, [[left, top, right, bottom]], [label] in zip(pictures, boxes.astype(int), labels, strict=True):
        middle = rgb[(top + bottom) // 2, (left + right) // 2]
        assert (middle.argmax(), middle.max() > 120) == (label, True)
    assert (labels[:, 0] != np.arange(8) % 3).any() == bool(side)
