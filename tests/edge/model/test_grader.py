import json

import cv2
import numpy as np
import onnx
import onnxruntime
import pytest
from PIL import Image, ImageCms

from edge import Grader, RipelineError, read_photo
from edge.fruit import Box
from edge.model.card import Card, Thresholds
from edge.model.decision import View, decide
from edge.model.runtime import Runtime
from edge.simulation.drawing import SKINS, DrawnFruit


def picture(*fruits, background=(40, 90, 150)):
    rgb, rng = np.full((300, 500, 3), background, np.uint8), np.random.default_rng(5)
    for colour, x, diameter in fruits:
        DrawnFruit.random(colour, rng).paint(rgb, x, 150, diameter)
    return rgb


def test_a_model_of_a_pale_table_grades_on_a_blue_one(model):
    fruits = Grader(model).grade(picture((SKINS["ripe"], 100, 90), (SKINS["unripe"], 350, 140)))
    assert [(fruit.label, fruit.status) for fruit in fruits] == [("unripe", "ok"), ("ripe", "ok")]
    assert fruits[0].box == pytest.approx((280, 80, 420, 220), abs=3)
    assert sum(fruits[0].probabilities.values()) == pytest.approx(1)


def test_something_never_taught_is_unknown(model):
    assert [fruit.status for fruit in Grader(model).grade(picture(((130, 50, 170), 250, 120)))] == ["unknown"]


def test_without_a_plain_background_the_whole_photo_is_graded_but_never_ok(model):
    rgb = picture((SKINS["ripe"], 250, 700))
    rgb[::20] = rgb[:, ::30] = rgb[:, 1::30] = 0
    (fruit,) = Grader(model).grade(rgb)
    assert (fruit.box, fruit.status == "ok") == ((0, 0, 500, 300), False)
    assert "plain background" in fruit.advice


def test_a_blurred_fruit_is_not_ok(model):
    (fruit,) = Grader(model).grade(cv2.GaussianBlur(picture((SKINS["ripe"], 250, 120)), (0, 0), 7))
    assert fruit.status != "ok"
    assert fruit.advice.startswith("blurred")


@pytest.mark.parametrize("shape", [(1, 1, 3), (1, 900, 3), (900, 9, 3)])
def test_odd_sizes_are_graded_without_confidence(model, shape):
    rgb = np.random.default_rng(0).integers(0, 255, shape, np.uint8)
    assert [fruit.status != "ok" for fruit in Grader(model).grade(rgb)] == [True]


def test_a_reversed_view_of_an_array_is_graded_like_a_copy(model):
    rgb = picture((SKINS["ripe"], 250, 120))
    assert Grader(model).grade(rgb[..., ::-1].copy()[..., ::-1]) == Grader(model).grade(rgb)


def test_a_pil_image_is_graded_in_the_colours_of_its_profile(model):
    rgb = picture((SKINS["ripe"], 250, 120))
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    green_first = Image.fromarray(rgb[..., [1, 0, 2]]).convert("RGBA")
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"gXYZ", b"rXYZ").replace(b"....", b"gXYZ")
    grader = Grader(model)
    assert grader.grade(Image.fromarray(rgb)) == grader.grade(rgb)
    assert grader.grade(green_first)[0].label != "ripe"
    green_first.info["icc_profile"] = swapped
    assert grader.grade(green_first)[0].label == "ripe"


@pytest.mark.parametrize("wrong", [np.zeros((9, 9), np.uint8), np.zeros((9, 9, 3)), "a.jpg"])
def test_other_arrays_are_refused(model, wrong):
    with pytest.raises(RipelineError, match="expected"):
        Grader(model).grade(wrong)


def test_boxes_are_in_the_stored_photos_pixels(model, photos, tmp_path):
    small = read_photo(photos / "ripe" / "000.jpg").rgb
    cv2.imwrite(str(tmp_path / "large.jpg"), cv2.resize(small[..., ::-1], None, fx=20, fy=20))
    grader = Grader(model)
    expected = np.array(grader.grade(small)[0].box) * 20
    assert grader.grade_file(tmp_path / "large.jpg")[0].box == pytest.approx(expected, abs=40)


@pytest.mark.parametrize(
    ("views", "status", "label"),
    [
        ([((0.9, 0.1), 0.5, None), ((0.7, 0.3), 1.2, None)], "ok", "a"),
        ([((0.9, 0.1), 0.5, None), ((0.2, 0.8), 0.5, None)], "unsure", "a"),
        ([((0.6, 0.4), 0.9, None)], "unknown", "a"),
        ([((0.0, 1.0), 3.0, None)], "unknown", "b"),
        ([((0.0, 1.0), 0.5, "blurred")], "unsure", "b"),
        ([((0.0, 1.0), 9.0, "blurred"), ((0.9, 0.1), 0.5, None)], "ok", "a"),
        ([((1.0, 0.0), np.nan, None)], "unknown", "a"),
    ],
)
def test_one_decision_over_all_views(views, status, label):
    seen = [
        View({"probabilities": np.array(shares), "novelty": np.array(novelty)}, words)
        for shares, novelty, words in views
    ]
    fruit = decide(
        seen, Box(0, 0, 1, 1), Card(task="classify", classes=["a", "b"]), Thresholds(unsure=0.6, unknown=1)
    )
    assert (fruit.status, fruit.label) == (status, label)


def with_card(model, change):
    graph = onnx.load(model)
    card = json.loads(graph.metadata_props[0].value)
    change(card)
    graph.metadata_props[0].value = json.dumps(card)
    return graph.SerializeToString()


def without_card(model):
    graph = onnx.load(model)
    del graph.metadata_props[:]
    return graph.SerializeToString()


def stamped(model, opset=17, ir_version=8):
    graph = onnx.load(model)
    graph.ir_version = ir_version
    next(entry for entry in graph.opset_import if not entry.domain).version = opset
    return graph.SerializeToString()


def with_flipped_weight(model):
    content = bytearray(model.read_bytes())
    constants = [a.t for node in onnx.load(model).graph.node for a in node.attribute if a.t.ByteSize()]
    largest = max(constants, key=lambda tensor: tensor.ByteSize()).SerializeToString()
    content[content.index(largest) + len(largest) // 2] ^= 1
    return content


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda model: model.read_bytes()[:5000], "damaged, or not an ONNX file"),
        (lambda model: stamped(model, opset=99), "too new.*Opset 99"),
        (lambda model: stamped(model, ir_version=99), "too new.*IR version: 99"),
        (without_card, "not a Ripeline model"),
        (with_flipped_weight, "checksum"),
        (lambda model: with_card(model, lambda card: card.update(format=99)), "format 99.*upgrade"),
        (lambda model: with_card(model, lambda card: card.pop("task")), "damaged .task is missing"),
        (lambda model: with_card(model, lambda card: card["classes"].pop()), "damaged"),
        (lambda model: with_card(model, lambda c: c["seal"]["self_test"].update(novelty=[-9])), "self-test"),
    ],
)
def test_a_bad_model_is_refused_by_name(model, spoil, cause, tmp_path):
    (tmp_path / "bad.onnx").write_bytes(spoil(model))
    with pytest.raises(RipelineError, match=f"bad.onnx: .*{cause}"):
        Grader(tmp_path / "bad.onnx")


def test_a_gpu_is_asked_for_first_and_its_engines_are_kept_by_content(model, monkeypatch, tmp_path):
    offered = ["CPUExecutionProvider", "CUDAExecutionProvider", "TensorrtExecutionProvider"]
    asked, real_session = [], onnxruntime.InferenceSession

    def session(graph, options, providers):
        asked.append(dict(providers))
        return real_session(graph, options, providers=offered[:1])

    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: offered)
    monkeypatch.setattr("onnxruntime.InferenceSession", session)
    assert (
        Runtime(model.read_bytes()).provider == "CPUExecutionProvider"
    )  # what it got, not what it asked for
    Runtime(without_card(model))
    assert list(asked[0]) == offered[::-1]
    assert asked[0][offered[2]]["trt_engine_cache_path"] != asked[1][offered[2]]["trt_engine_cache_path"]
