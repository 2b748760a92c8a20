"""Real training, from random weights. These need the `detect` extra."""

import json
import subprocess
import sys

import numpy as np
import pytest

from edge import Grader
from export.annotations.writing import write_boxes
from tests.export.detection.colour_detector import CLASSES, draw_piles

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
    assert {file.name for file in tmp_path.iterdir()} == {"m.onnx", "m.html", "tiny.toml"}
    blocked = "import sys; sys.modules['torch'] = None; from edge.cli import main; main()"
    words = [sys.executable, "-c", blocked, "evaluate", model, piles, "--json"]
    scores = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)
    assert scores["photos"] == 8
    assert scores["map50"] > 0.9


def test_an_interrupted_run_resumes_to_the_same_model(piles, tmp_path, ripeline, monkeypatch):
    from export.detection.checkpoint import Checkpoint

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
    "backbone", ["mobilenetv3_small_100", "darknet53", "cspdarknet53", "cs3darknet_focus_s"]
)
def test_the_default_and_darknet_backbones_export(backbone):
    from edge.model.card import Card
    from edge.model.runtime import Runtime
    from export.detection.exporting import exported
    from export.detection.network import Network
    from export.detection.recipe import Plan

    plan = Plan(backbone=backbone, pretrained=False, size=64, stride=8, epochs=1, window=64)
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
        "--weights", tmp_path, backbone="mobilenetv3_small_100", pretrained=True
    )


def test_only_the_backbones_own_weights_are_taken(tmp_path):
    import timm
    from safetensors.torch import save_file

    from edge.errors import FileError
    from export.detection.network import Network
    from export.detection.recipe import Plan

    plan = Plan(size=64, stride=16, epochs=1, window=64)
    weights = timm.create_model(plan.backbone).state_dict()
    save_file(weights, tmp_path / "model.safetensors")
    assert Network(plan, 2, tmp_path).backbone.conv_stem.weight.equal(weights["conv_stem.weight"])
    save_file({f"other.{name}": values for name, values in weights.items()}, tmp_path / "model.safetensors")
    with pytest.raises(FileError, match="not the weights"):
        Network(plan, 2, tmp_path)
