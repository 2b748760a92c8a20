"""Small graphs with the inputs, outputs and metadata of Ultralytics' exports."""

import numpy as np
import onnx
import pytest
import spox
from PIL import Image

from edge import Grader
from export.graphs.ops import floats, op

NAMES = {0: "green", 1: "ripe"}
# Centre, size and class scores. The second lies on the first, and so does the third, in another class.
ROWS = np.array(
    [
        [20, 30, 20, 10, 0.1, 0.9],
        [21, 30, 20, 10, 0.0, 0.8],
        [20, 30, 20, 12, 0.4, 0.0],
        [50, 30, 9, 9, 0.2, 0.0],
    ]
)
PICTURE = np.random.default_rng(0).integers(60, 200, (64, 128, 3), np.uint8)


def save(path, answer, shape=(1, 3, 64, 64), dtype=np.float32, **metadata):
    images = spox.argument(spox.Tensor(dtype, shape))
    colour = op.reduce_mean(op.cast(images, to=np.float32), axes=(2, 3), keepdims=0)
    nothing = op.mul(op.reduce_mean(colour, keepdims=0), floats(0))
    output = answer(colour) if callable(answer) else op.add(floats(answer[None]), nothing)
    model = spox.build({"images": images}, {"output0": op.cast(output, to=dtype)})
    model.ir_version = 8
    onnx.helper.set_model_props(model, {key: str(value) for key, value in metadata.items()})
    onnx.save(model, path)
    return path


def v8(path, **options):
    return save(path, ROWS.T.repeat(2, axis=1), **{"task": "detect", "names": NAMES, **options})


def v5(path):
    rows = np.column_stack([ROWS[:, :4], np.full(4, 0.9), ROWS[:, 4:] / 0.9])
    return save(path, rows, names=NAMES, stride=32)


def end_to_end(path):
    rows = np.array([[10, 25, 30, 35, 0.9, 1], [10, 24, 30, 36, 0.4, 0], [45, 25, 54, 34, 0.2, 0]])
    return save(path, rows, task="detect", names=NAMES, end2end=True)


@pytest.mark.parametrize("export", [v5, v8, end_to_end, lambda path: v8(path, dtype=np.float16)])
def test_each_layout_gives_the_same_fruit(export, tmp_path, ripeline):
    assert ripeline("import", export(tmp_path / "best.onnx"), "-o", tmp_path / "m.onnx").exit_code == 0
    fruits = Grader(tmp_path / "m.onnx").grade(PICTURE)
    # The picture is halved, and has 16 px of grey above it.
    assert [(each.label, each.box, each.status) for each in fruits] == [
        ("green", (20, 16, 60, 40), "unsure"),
        ("ripe", (20, 18, 60, 38), "ok"),
    ]
    assert [each.confidence for each in fruits] == pytest.approx([0.4, 0.9], abs=0.001)


def test_a_dynamic_export_is_padded_only_to_its_stride(tmp_path, ripeline):
    source = v8(tmp_path / "best.onnx", shape=("n", 3, "h", "w"), imgsz=[64, 64], stride=32)
    ripeline("import", source, "-o", tmp_path / "m.onnx")
    assert Grader(tmp_path / "m.onnx").grade(PICTURE)[1].box == (20, 50, 60, 64)


def test_a_v5_of_one_class_is_not_taken_for_end_to_end(tmp_path, ripeline):
    source = save(tmp_path / "best.onnx", np.zeros((1008, 6)), names={0: "apple"}, stride=32)
    assert "Layout:  v5" in ripeline("import", source, "-o", tmp_path / "m.onnx").stdout


@pytest.mark.parametrize("old", [False, True])
def test_a_classifier_sees_the_middle_of_the_photo_in_rgb(old, tmp_path, ripeline):
    answer = (lambda colour: colour) if old else op.softmax
    source = save(tmp_path / "best.onnx", answer)
    ripeline("import", source, "-o", tmp_path / "m.onnx", "--names", "red,green,blue")
    picture = Image.new("RGB", (192, 64), "blue")
    picture.paste((255, 51, 0), (64, 0, 128, 64))
    [fruit] = Grader(tmp_path / "m.onnx").grade(np.asarray(picture))
    seen = np.array([1, 0.2, 0])
    odds = np.exp((seen - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225) if old else seen)
    assert list(fruit.probabilities.values()) == pytest.approx(odds / odds.sum(), abs=1e-4)


def other_classifier(path, channels_last):
    """It scores each class by the mean of one channel, as it was fed."""
    pixels = spox.argument(spox.Tensor(np.float32, ("n", 48, 64, 3) if channels_last else (1, 3, 48, 64)))
    means = op.reduce_mean(pixels, axes=(1, 2) if channels_last else (2, 3), keepdims=0)
    model = spox.build({"x": pixels}, {"y": op.softmax(op.mul(means, floats(0.05)))})
    model.ir_version = 8
    onnx.save(model, path)
    return path


@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize(
    ("scaling", "fed"),
    [
        ("0..1", [1, 0.2, 0]),
        ("-1..1", [1, -0.6, -1]),
        ("0..255", [255, 51, 0]),
        ("imagenet", [2.249, -1.143, -1.804]),
    ],
)
def test_another_trainers_classifier_is_fed_the_range_that_is_given(
    channels_last, scaling, fed, tmp_path, ripeline
):
    source = other_classifier(tmp_path / "other.onnx", channels_last)
    ripeline("import", source, "-o", tmp_path / "m.onnx", "--names", "r,g,b", "--scaling", scaling)
    [fruit] = Grader(tmp_path / "m.onnx").grade(np.full((90, 90, 3), (255, 51, 0), np.uint8))
    odds = np.exp(0.05 * np.array(fed))
    assert list(fruit.probabilities.values()) == pytest.approx(odds / odds.sum(), abs=1e-4)


@pytest.mark.parametrize("channels_last", [False, True])
def test_its_range_is_never_guessed(channels_last, tmp_path, refusal):
    source = other_classifier(tmp_path / "other.onnx", channels_last)
    assert "give --scaling" in refusal("import", source, "-o", tmp_path / "m.onnx", "--names", "r,g,b")


def test_boxes_in_fractions_are_not_taken_for_pixels(tmp_path, refusal):
    source = save(
        tmp_path / "best.onnx", np.tile([0.5, 0.4, 0.2, 0.3, 0.9, 0.1], (300, 1)), task="detect", names=NAMES
    )
    assert "RT-DETR" in refusal("import", source, "-o", tmp_path / "m.onnx")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"task": "segment"}, "it is a segment model"),
        ({"names": ""}, "--names"),
        ({"names": {0: "a", 1: "a"}}, "different name"),
        ({"names": {0: "a"}}, "with 1 classes"),
        ({"shape": (8, 3, 64, 64)}, "batch=1"),
        ({"shape": (1, 3, "h", "w")}, "give --size"),
    ],
)
def test_what_cannot_be_imported_is_named(options, cause, tmp_path, refusal):
    assert cause in refusal("import", v8(tmp_path / "best.onnx", **options), "-o", tmp_path / "m.onnx")


def test_other_files_are_refused_and_the_source_is_kept(tmp_path, refusal):
    (tmp_path / "best.pt").write_bytes(b"PK\3\4 a pickle")
    assert "not an ONNX file" in refusal("import", tmp_path / "best.pt", "-o", tmp_path / "m.onnx")
    assert "would overwrite" in refusal("import", v8(tmp_path / "best.onnx"), "-o", tmp_path / "best.onnx")


def test_a_model_in_the_usual_place_is_kept(tmp_path, ripeline, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.onnx").write_bytes(b"trained earlier")
    ripeline("import", v8(tmp_path / "best.onnx"))
    assert (tmp_path / "model-old.onnx").read_bytes() == b"trained earlier"
    assert Grader("model.onnx").card.classes == ["green", "ripe"]
