import numpy as np
import pytest
import spox
from safetensors.numpy import load_file, save_file

from edge import Grader, read_photo
from edge.model.runtime import Runtime
from export.features.learnt import AVERAGED, CENTRE_SPREAD, PAIRED, SURFACE, mobilenet
from export.features.mobilenet import MobileNet
from export.features.region import Region
from export.graphs.model_file import build

SIDE = 64
PICTURE = np.random.default_rng(0).integers(0, 256, (SIDE, SIDE, 3), np.uint8)


def run(weights, mask, image=PICTURE):
    inputs = {
        "image": spox.argument(spox.Tensor(np.uint8, image.shape)),
        "mask": spox.argument(spox.Tensor(np.uint8, mask.shape)),
    }
    region = Region.of_crop(**inputs)
    maps = dict(MobileNet(load_file(weights / "model.safetensors")).maps(region.rgb, region.mask))
    outputs = {name: maps[name] for name in (*AVERAGED, *PAIRED, "blocks.4.0")} | {
        "features": mobilenet(region, weights).values
    }
    return Runtime(build(inputs, outputs).SerializeToString()).run(image=image, mask=mask)


def test_the_network_is_timms(weights):
    timm, torch = pytest.importorskip("timm"), pytest.importorskip("torch")
    network = timm.create_model("mobilenetv3_small_100").eval()
    state = {
        name: torch.from_numpy(values) for name, values in load_file(weights / "model.safetensors").items()
    }
    assert not network.load_state_dict(state, strict=False).unexpected_keys
    pixels = (PICTURE / 255 - network.default_cfg["mean"]) / network.default_cfg["std"]
    with torch.no_grad():
        stem = network.bn1(network.conv_stem(torch.tensor(pixels).float().permute(2, 0, 1)[None]))
        expected = network.blocks[4][0](network.blocks[:4](stem)).numpy()
    assert run(weights, np.ones((SIDE, SIDE), np.uint8))["blocks.4.0"] == pytest.approx(expected, abs=1e-3)


def test_pooling_is_numpys_mean_spread_and_covariance(weights):
    mask = np.zeros((SIDE, SIDE), np.uint8)
    mask[:, :40] = 1
    outputs, expected = run(weights, mask), []
    for stage in (*AVERAGED, *PAIRED):
        channels, side = outputs[stage].shape[1:3]
        cells = outputs[stage].reshape(channels, -1)
        cover = mask.reshape(side, SIDE // side, side, -1).mean(axis=(1, 3))
        if stage in AVERAGED:
            expected.append(np.average(cells, axis=1, weights=cover.ravel()))
            if stage in SURFACE:
                expected.append(np.sqrt(np.cov(cells, aweights=cover.ravel(), ddof=0).diagonal() + 1e-4))
        else:
            bell = np.exp(-0.5 * ((np.arange(side) + 0.5 - side / 2) / side / CENTRE_SPREAD) ** 2)
            pairs = np.cov(cells, aweights=(cover * np.outer(bell, bell)).ravel(), ddof=0)[
                np.triu_indices(channels)
            ]
            expected.append(np.sign(pairs) * np.sqrt(np.abs(pairs)))
    assert outputs["features"][0] == pytest.approx(np.concatenate(expected), abs=5e-3)


def test_the_default_recipe_trains_from_a_folder_of_weights(weights, photos, ripeline, tmp_path):
    for photo in photos.glob("*/00[0-3].jpg"):
        (tmp_path / "few" / photo.parent.name).mkdir(parents=True, exist_ok=True)
        (tmp_path / "few" / photo.parent.name / photo.name).symlink_to(photo)
    assert ripeline("train", tmp_path / "few", "--weights", weights, "-o", tmp_path / "m.onnx").exit_code == 0
    grader = Grader(tmp_path / "m.onnx")
    for name in grader.card.classes:
        assert grader.grade(read_photo(photos / name / "010.jpg").rgb)[0].label == name


def test_without_weights_the_error_names_every_way_out(photos, refusal, monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    message = refusal("train", photos, "-o", tmp_path / "m.onnx")
    assert all(way in message for way in ("huggingface.co", "--weights FOLDER", "--recipe handcrafted"))


def test_another_networks_weights_are_refused(weights, photos, refusal, tmp_path):
    wider = load_file(weights / "model.safetensors") | {
        "conv_stem.weight": np.zeros((32, 3, 3, 3), np.float32)
    }
    for tensors in ({"fc.weight": np.zeros(1, np.float32)}, wider):
        save_file(tensors, tmp_path / "model.safetensors")
        assert "not the weights of" in refusal(
            "train", photos, "--weights", tmp_path, "-o", tmp_path / "m.onnx"
        )
