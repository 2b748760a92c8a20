"""Real training, from random weights. These need the `detect` extra."""

import json
import subprocess
import sys

import numpy as np
import pytest

from edge import Grader
from export.annotations.writing import write_boxes
from tests.export.finders.colour_detector import CLASSES, draw_piles

pytest.importorskip("torch")


def recipe(folder, **settings):
    settings = {"task": "detect", "pretrained": False, "backbone": "test_convnext", "size": 96, **settings}
    (folder / "tiny.toml").write_text("\n".join(f"{key} = {json.dumps(x)}" for key, x in settings.items()))
    return folder / "tiny.toml"


@pytest.fixture(scope="module")
def piles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("piles")
    write_boxes(folder / "set/train", draw_piles(folder / "a", 32), CLASSES, "voc")
    write_boxes(folder / "set/test", draw_piles(folder / "b", 8, seed=1), CLASSES, "voc")
    return folder / "set"


def test_a_tiny_detector_learns_and_runs_without_pytorch(piles, tmp_path, ripeline):
    model, tiny = tmp_path / "m.onnx", recipe(tmp_path, epochs=50, learning_rate=0.006)
    assert ripeline("train", piles, "--recipe", tiny, "-o", model).exit_code == 0
    assert {file.name for file in tmp_path.iterdir()} == {"m.onnx", "m.html", "m.similar.npz", "tiny.toml"}
    (tmp_path / "torch.py").write_text("raise ModuleNotFoundError")  # found first, in the working folder
    words = [sys.executable, "-m", "edge", "evaluate", model, piles, "--json"]
    scores = json.loads(subprocess.run(words, capture_output=True, check=True, cwd=tmp_path).stdout)
    assert scores["photos"] == 8
    assert scores["map50"] > 0.9


def test_an_interrupted_run_resumes_to_the_same_model(piles, tmp_path, ripeline, monkeypatch):
    from export.finders.checkpoint import Checkpoint

    train = ("train", piles, "--recipe", recipe(tmp_path, epochs=3), "-o")
    ripeline(*train, tmp_path / "whole.onnx")
    save = Checkpoint.save

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save", save_and_stop)
        assert ripeline(*train, tmp_path / "resumed.onnx").exit_code == 1
    assert "Resuming after epoch 1" in ripeline(*train, tmp_path / "resumed.onnx").stderr
    whole, resumed = (Grader(tmp_path / name).card.seal for name in ("whole.onnx", "resumed.onnx"))
    assert resumed.self_test["boxes"] == pytest.approx(whole.self_test["boxes"], abs=0.01)


def test_annotate_runs_a_round(piles, tmp_path, ripeline):
    draw_piles(tmp_path / "pool", 3, seed=2)
    options = ("--recipe", recipe(tmp_path, epochs=1), "-o", tmp_path / "work", "--queue", 2)
    assert "3 are in doubt" in ripeline("annotate", piles, tmp_path / "pool", *options).stdout
    assert len(list(tmp_path.glob("work/round-0/review/*.xml"))) == 2


@pytest.mark.parametrize(
    ("backbone", "deepest"),
    [("mobilenetv3_large_100", 16), ("darknet53", 32), ("cspdarknet53", 32), ("cs3darknet_focus_s", 32)],
)
def test_the_default_and_darknet_backbones_export(backbone, deepest):
    from edge.model.card import Card
    from edge.model.runtime import Runtime
    from export.finders.exporting import exported
    from export.finders.network import Network
    from export.finders.recipe import Plan

    plan = Plan(backbone=backbone, deepest=deepest, pretrained=False, size=64, stride=8, epochs=1, window=64)
    card = Card(task="detect", classes=CLASSES, detect=plan.rule)
    content = exported(Network(plan, 3), card, [np.full((32, 64, 3), 99, np.uint8)])
    assert Runtime(content).run(image=np.zeros((96, 64, 3), np.uint8))["probabilities"].shape == (96, 3)


def test_mistakes_in_the_recipe_are_named(piles, tmp_path, refusal):
    def train(*options, **settings):
        return refusal(
            "train", piles, "--recipe", recipe(tmp_path, **settings), "-o", tmp_path / "m.onnx", *options
        )

    assert 'did you mean "darknet53"' in train(backbone="darknet_53")
    assert 'did you mean "epochs"' in train(epoch=3)
    (tmp_path / "model.safetensors").write_text("nothing")
    assert "not the weights" in train(
        "--weights", tmp_path, backbone="mobilenetv3_small_100", pretrained=True, grader="handcrafted"
    )


def test_a_backbone_starts_as_its_own_weights_left_it_and_takes_no_others(tmp_path):
    import timm
    import torch
    from safetensors.torch import save_file

    from edge.errors import FileError
    from export.finders.backbone import backbone_for
    from export.finders.recipe import Plan

    plan = Plan(deepest=16, size=64, stride=16, epochs=1, window=64)
    torch.manual_seed(0)
    original, pictures = timm.create_model(plan.backbone), torch.randn(4, 3, 64, 64)
    original(pictures + 1)  # moves the statistics of its normalisation, which training folds away
    weights = original.eval().state_dict()
    save_file(weights, tmp_path / "model.safetensors")
    expected = original.forward_intermediates(pictures, indices=[-2], intermediates_only=True)
    torch.testing.assert_close(backbone_for(plan, tmp_path).train()(pictures), expected, atol=1e-4, rtol=1e-3)
    save_file({f"other.{name}": values for name, values in weights.items()}, tmp_path / "model.safetensors")
    with pytest.raises(FileError, match="not the weights"):
        backbone_for(plan, tmp_path)


def test_a_box_is_graded_by_the_mean_of_its_cells():
    import torch

    from export.finders.pooling import box_means

    maps = np.random.default_rng(0).normal(5, 3, (3, 4, 10)).astype(np.float32)
    boxes = torch.tensor([[0.2, 0.25, 0.7, 0.75], [-1, -1, 0.1, 2], [0.05, 0, 0.2, 0.25]])
    expected = [maps[:, 1:3, 2:7].mean((1, 2)), maps[:, :, 0].mean(1), maps[:, 0, :2] @ [1 / 3, 2 / 3]]
    assert box_means(torch.from_numpy(maps), boxes).numpy() == pytest.approx(np.array(expected), abs=1e-4)


def test_rare_classes_are_shown_oftener_and_bare_photos_too():
    from export.annotations.boxed import BoxedPhoto, NamedBox
    from export.finders.learner import drawn

    names = [["common"]] * 15 + [["common", "rare"], []]
    photos = [
        BoxedPhoto(None, (9, 9), tuple(NamedBox(name, (0, 0, 5, 5)) for name in each)) for each in names
    ]
    assert np.bincount(drawn(photos, 20, np.random.default_rng(0))).tolist() == [1] * 15 + [4, 1]
