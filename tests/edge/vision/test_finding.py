import cv2
import numpy as np
import pytest

from edge.fruit import Box
from edge.vision.crop import CropRule, cut
from edge.vision.finder import Find
from edge.vision.outlines import mask_of, reaches_of
from edge.vision.plain import HUDDLED, NO_PLAIN_BACKGROUND, PlainFinder
from edge.vision.quality import advice

WHITE, BLUE, BLACK, RED = (245, 245, 245), (40, 90, 150), (0, 0, 0), (190, 40, 40)


def scene(background, *discs, size=(480, 640)):
    rgb = np.full((*size, 3), background, np.uint8)
    for x, y, radius, colour in discs:
        cv2.circle(rgb, (x, y), radius, colour, -1)
    return rgb


def boxes(rgb):
    return np.array([find.box for find in PlainFinder().find(rgb)])


@pytest.mark.parametrize("background", [WHITE, BLUE, BLACK])
def test_fruit_are_found_largest_first_on_a_shaded_background(background):
    rgb = scene(background, (150, 200, 50, RED), (420, 260, 90, RED))
    shaded = (rgb * np.linspace(0.75, 1, 640)[:, None]).astype(np.uint8)
    assert boxes(shaded) == pytest.approx(np.array([[330, 170, 511, 351], [100, 150, 201, 251]]), abs=3)


def test_a_lamp_may_light_the_middle_most():
    down, across = np.indices((480, 640))
    light = 0.6 + 0.4 * np.exp(-((down - 200) ** 2 + (across - 280) ** 2) / 2 / 260**2)
    rgb = (scene(WHITE, (320, 240, 90, RED)) * light[..., None]).astype(np.uint8)
    assert boxes(rgb) == pytest.approx(np.array([[230, 150, 411, 331]]), abs=3)


def test_a_shadow_is_not_fruit():
    rgb = scene(WHITE, (340, 260, 90, (190, 190, 190)), (320, 240, 90, RED))
    assert boxes(rgb) == pytest.approx(np.array([[230, 150, 411, 331]]), abs=3)


def test_fruit_may_touch_all_four_edges():
    assert boxes(scene(WHITE, (50, 50, 53, RED), size=(100, 100))).tolist() == [[0, 0, 100, 100]]


def test_only_an_empty_scene_gives_no_fruit():
    clutter = cv2.resize(np.random.default_rng(0).integers(0, 255, (12, 16, 3), np.uint8), (640, 480))
    assert PlainFinder().find(scene(BLUE)) == []
    assert [(find.box, find.advice) for find in PlainFinder().find(clutter)] == [
        ((0, 0, 640, 480), NO_PLAIN_BACKGROUND)
    ]


def test_a_crop_holds_none_of_the_background():
    rgb = cv2.GaussianBlur(scene(BLUE, (320, 240, 40, RED)), (3, 3), 0)
    crop = cut(rgb, PlainFinder().find(rgb)[0], CropRule(160, 160, masked=True))
    assert crop.mask.mean() > 0.65
    assert np.abs(crop.rgb[crop.mask == 1].astype(int) - RED).max() < 40


def test_a_thin_shape_keeps_a_mask():
    find = Find(Box(0, 0, 100, 100), np.eye(100, dtype=np.uint8))
    assert cut(scene(WHITE), find, CropRule(64, 64, masked=True)).mask.any()


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda rgb: rgb // 8, "too dark"),
        (lambda rgb: cv2.convertScaleAbs(rgb, alpha=6), "too bright"),
        (lambda rgb: cv2.GaussianBlur(rgb, (0, 0), 9), "blurred"),
    ],
)
def test_a_spoilt_picture_gets_advice(spoil, words):
    rgb = scene(BLUE, (320, 240, 90, RED))
    find = PlainFinder().find(rgb)[0]
    assert advice(rgb, find) is None
    assert advice(spoil(rgb), find).startswith(words)


def test_a_small_berry_is_not_blamed_for_its_few_pixels():
    rgb = scene(BLUE, (60, 60, 18, RED), size=(120, 120))
    find = PlainFinder().find(rgb)[0]
    assert advice(cv2.GaussianBlur(rgb, (0, 0), 1.6), find) is None
    assert advice(cv2.GaussianBlur(rgb, (0, 0), 4), find).startswith("blurred")


YELLOW, GREEN = (230, 170, 40), (90, 160, 60)
HUDDLES = {
    "a row": [(200, 240, 62, RED), (320, 240, 62, YELLOW), (440, 240, 62, GREEN)],
    "a triangle": [(260, 190, 62, RED), (380, 190, 62, YELLOW), (320, 294, 62, GREEN)],
    "a square": [(x, y, 62, RED) for x in (260, 380) for y in (180, 300)],
    "one over another": [(280, 240, 70, RED), (360, 240, 70, GREEN)],
    "a small one": [(300, 240, 90, RED), (412, 240, 30, GREEN)],
}


@pytest.mark.parametrize("huddle", HUDDLES)
def test_fruit_that_touch_are_parted(huddle):
    rgb, discs = scene(WHITE, *HUDDLES[huddle]), np.array([disc[:2] for disc in HUDDLES[huddle]])
    middles = boxes(rgb).reshape(-1, 2, 2).mean(axis=1)
    assert len(middles) == len(discs)
    assert np.linalg.norm(middles[:, None] - discs, axis=2).min(axis=0).max() < 20


def test_a_shape_with_a_waist_is_doubted_only_where_single_fruit_have_none():
    rgb = scene(WHITE)
    for degrees in (0, 60, 120):
        cv2.ellipse(rgb, (320, 240), (150, 45), degrees, 0, 360, GREEN, -1)
    advice_by_kind = {
        plump: [find.advice for find in PlainFinder(plump).find(rgb)] for plump in (True, False)
    }
    assert advice_by_kind == {True: [HUDDLED], False: [None]}


def test_an_outline_survives_as_its_reaches():
    angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    egg = np.transpose([np.cos(angles), np.sin(angles) * (1 + 0.3 * np.cos(angles))])
    egg = (egg - egg.min(axis=0)) / np.ptp(egg, axis=0) * 63
    true = cv2.fillPoly(np.zeros((64, 64), np.uint8), [egg.round().astype(np.int32)], 1)
    for corners in (egg, egg[::-1]):
        assert (mask_of(reaches_of(corners)) != true).mean() < 0.04


def test_a_glint_does_not_part_a_fruit_with_a_stalk():
    rgb = scene(WHITE, (320, 240, 100, RED), (315, 225, 9, WHITE))
    cv2.line(rgb, (320, 150), (325, 115), GREEN, 12)
    assert [find.advice for find in PlainFinder(True).find(rgb)] == [None]


def test_long_fruit_side_by_side_are_parted():
    rgb = scene(WHITE)
    for x, colour in ((250, RED), (320, YELLOW), (390, GREEN)):
        cv2.ellipse(rgb, (x, 240), (42, 85), 0, 0, 360, colour, -1)
    assert sorted(boxes(rgb)[:, ::2].mean(axis=1)) == pytest.approx([250, 320, 390], abs=8)


def test_neighbours_in_two_corners_leave_a_background_plain():
    rgb = scene(WHITE, (320, 240, 120, RED), (0, 0, 60, RED), (640, 480, 50, RED))
    assert boxes(rgb)[0] == pytest.approx([200, 120, 441, 361], abs=3)
