"""The default recipe with its real weights, which are fetched once. `make test-detect` runs this."""

import cv2
import numpy as np
import pytest

from edge.simulation.drawing import DrawnFruit
from export.datasets.dataset import Layout
from export.jobs.train import train
from export.training.evaluation import evaluate

pytest.importorskip("torch", reason="`make test` fetches nothing")


def draw_stages(folder, per_class, seed):
    """Five close stages of colour, and a sixth class that differs from the middle one only in its skin."""
    rng = np.random.default_rng(seed)
    for name, stage in (*zip("abcde", range(5), strict=True), ("russet", 2)):
        (folder / name).mkdir(parents=True)
        for index in range(per_class):
            fruit = DrawnFruit.random((110 + 22 * stage, 160 - 22 * stage, 50), rng)
            if name == "russet":
                fruit.skin[:] *= 1 + 0.1 * np.sin(np.arange(128) * 2 + rng.uniform(0, 6))[:, None]
            rgb = np.full((160, 160, 3), 235, np.uint8)
            fruit.paint(rgb, 80, 80, rng.uniform(90, 130), rng.uniform(0, 6))
            cv2.imwrite(str(folder / name / f"fruit{name}{index}.jpg"), rgb[..., ::-1])
    return folder


def test_it_tells_close_stages_and_skins_apart(tmp_path):
    train(draw_stages(tmp_path / "taught", 20, seed=0), tmp_path / "model.onnx")
    scores = evaluate(tmp_path / "model.onnx", draw_stages(tmp_path / "new", 30, seed=1))
    assert scores["accuracy"] > 0.92
    assert min(each["recall"] for each in scores["by_class"].values()) > 0.75


@pytest.mark.parametrize(
    ("name", "group", "most_error"), [("strawberries", r"W\d+", 0.095), ("avocados", r"fruit\d+", 0.325)]
)
def test_its_error_on_public_training_splits_has_not_risen(data, tmp_path, name, group, most_error):
    trained = train(data / name / "train", tmp_path / "model.onnx", layout=Layout(group=f"({group})_"))
    assert 1 - trained.card.scores["accuracy"] < most_error
