from pathlib import Path

import cv2
import numpy as np
import pytest

from edge.fruit import Box
from export.annotations.boxed import BoxedPhoto, NamedBox
from export.finders import windows
from export.finders.holdout import choose_held_out, divide, scene_groups
from export.finders.pasting import Cutout, Paster
from export.finders.recipe import DetectorRecipe, plan_for
from export.finders.scenes import POINTS, Scene
from export.finders.swapping import with_fruit_swapped
from export.finders.windows import batch_of, window_on


def boxed_scene(rgb, xyxy, shares):
    return Scene(rgb, xyxy, shares, np.full((len(xyxy), POINTS, 2), np.nan), np.zeros((0, 4)))


@pytest.mark.parametrize(("tint", "drift"), [(1e-9, 1), (windows.LAMP_TINT, 4)])
def test_boxes_follow_their_fruit_and_only_the_lamp_moves_its_hue(tint, drift, monkeypatch):
    monkeypatch.setattr(windows, "LAMP_TINT", tint)
    rgb = np.full((200, 300, 3), 100, np.uint8)
    cv2.ellipse(rgb, (150, 100), (30, 14), 0, 0, 360, (160, 90, 40), -1)
    scene, rng = (
        boxed_scene(rgb, np.array([[120, 86, 181, 115.0]]), np.ones((1, 1))),
        np.random.default_rng(0),
    )
    for window in (window_on(scene, 256, 1.3, rng) for _ in range(30)):
        hue, saturation, _ = cv2.split(cv2.cvtColor(window.rgb, cv2.COLOR_RGB2HSV))
        left, top, width, height = cv2.boundingRect((saturation > 90).astype(np.uint8))
        assert window.xyxy[0] == pytest.approx([left, top, left + width, top + height], abs=2)
        assert np.median(hue[saturation > 90]) == pytest.approx(12.5, abs=drift)


@pytest.mark.parametrize(("side", "size", "stride"), [(1200, 384, 16), (200, 384, 8), (40, 640, 8)])
def test_small_fruit_gets_a_finer_network(side, size, stride):
    photo = BoxedPhoto(Path("a.jpg"), (4000, 3000), (NamedBox("a", (0, 0, side, side)),))
    plan = plan_for(DetectorRecipe(), [photo])
    assert (plan.size, plan.stride) == (size, stride)


@pytest.mark.parametrize(
    ("count", "side", "epochs"), [(20, 1200, 100), (500, 1200, 62), (500, 40, 22), (9000, 1200, 10)]
)
def test_more_or_larger_views_get_fewer_epochs(count, side, epochs):
    photo = BoxedPhoto(Path("a.jpg"), (4000, 3000), (NamedBox("a", (0, 0, side, side)),))
    assert plan_for(DetectorRecipe(), [photo] * count).epochs == epochs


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


def primary_squares():
    """Red, green and blue fruit, whose colours tell their classes."""
    scenes = []
    for number in range(8):
        rgb = np.zeros((100, 160, 3) if number % 3 else (160, 100, 3), np.uint8)
        rgb[20:60, 30:70, number % 3] = 200
        scenes.append(boxed_scene(rgb, np.array([[30, 20, 70, 60.0]]), np.eye(3)[[number % 3]]))
    return scenes


def test_a_swapped_fruit_has_as_much_of_each_class_as_shows():
    scenes = with_fruit_swapped(4 * primary_squares(), np.random.default_rng(0))
    shares = np.concatenate([each.shares for each in scenes])
    assert np.array([each.rgb[40, 50] for each in scenes]) / 200 == pytest.approx(shares, abs=0.01)
    assert (shares.argmax(axis=1) != np.arange(32) % 8 % 3).any()
    assert (shares.max(axis=1) < 0.9).any()


def test_a_fruit_with_another_in_its_box_is_neither_covered_nor_copied():
    crowded, *others = primary_squares()
    crowded.rgb[35:45, 45:55] = 255
    crowded = boxed_scene(crowded.rgb, np.array([[30, 20, 70, 60.0], [45, 35, 55, 45]]), np.eye(3)[:2])
    for seed in range(10):
        kept, *rest = with_fruit_swapped([crowded, *others], np.random.default_rng(seed))
        assert (kept.rgb == crowded.rgb).all()
        assert max(each.rgb.max() for each in rest) <= 200


@pytest.mark.parametrize("side", [None, 224])
def test_labels_follow_fruit_that_is_turned_or_mirrored(side):
    pictures, boxes, shares, *_ = batch_of(primary_squares(), side, 1.3, np.random.default_rng(0))
    for rgb, [[left, top, right, bottom]], [share] in zip(pictures, boxes.astype(int), shares, strict=True):
        middle = rgb[(top + bottom) // 2, (left + right) // 2]
        assert share[middle.argmax()] > 0.4
        assert np.ptp(middle) > 30


def test_photos_without_fruit_make_a_batch():
    bare = boxed_scene(np.zeros((50, 60, 3), np.uint8), np.zeros((0, 4)), np.zeros((0, 3)))
    shares = batch_of([bare, bare], 64, 1.3, np.random.default_rng(0)).shares
    assert shares.tolist() == [[[0, 0, 0]]] * 2


def test_pasted_fruit_bring_their_boxes_and_outlines_through_any_turn():
    rng, inside = (
        np.random.default_rng(0),
        cv2.ellipse(np.zeros((30, 60), np.uint8), (30, 15), (30, 15), 0, 0, 360, 1, -1),
    )
    paste = Paster(
        [Cutout.of(np.full((30, 60, 3), 250, np.uint8), Box(0, 0, 60, 30), inside)], np.array([40])
    )
    bare = boxed_scene(np.zeros((200, 200, 3), np.uint8), np.zeros((0, 4)), np.zeros((0, 1)))
    scenes = [window_on(scene, 400, 1.3, rng) for scene in paste([bare] * 12, rng)]
    assert sum(len(scene.xyxy) for scene in scenes) > 10
    for scene in scenes:
        for outline in scene.outlines:
            within = cv2.fillPoly(np.zeros((400, 400), np.uint8), [outline.round().astype(np.int32)], 1)
            assert np.mean(scene.rgb[within > 0] > 40) > 0.5
    assert not bare.rgb.any()
