import json
import shutil

import cv2
import numpy as np
import pytest

from edge import Grader, read_photo
from edge.errors import RipelineError
from edge.model.overlay import BLEMISH_COLOUR
from edge.model.runtime import Runtime
from edge.simulation.drawing import SKINS
from edge.vision.crop import CropRule, cut
from edge.vision.finder import Find
from export.blemishes.scale import best_threshold
from export.blemishes.signs import NO_OUTLINE, Signs
from export.blemishes.spots import Spots
from export.datasets.dataset import Dataset, Layout, Sample
from export.datasets.defects import sound_and_damaged
from export.datasets.reading import read_training_data
from export.graphs.model_file import build
from export.recipe import read_recipe
from export.training.extractor import Extractor
from export.training.inheritance import layout_of
from tests.fakes.spotted import SPOT, picture


@pytest.fixture(scope="module")
def grader(blemish_model):
    return Grader(blemish_model)


def test_new_sound_fruit_passes(grader):
    fruits = [grader.grade(picture(0, seed, skin))[0] for seed in range(10) for skin in SKINS]
    assert sum(fruit.status == "blemished" for fruit in fruits) <= 1
    assert max(fruit.blemish_percent for fruit in fruits) < 2


@pytest.mark.parametrize("percent", [3, 10, 20])
@pytest.mark.parametrize("skin", SKINS)
def test_a_spot_is_flagged_and_measured(grader, skin, percent):
    [fruit] = grader.grade(picture(percent, skin=skin))
    assert (fruit.status, fruit.blemish > 1) == ("blemished", True)
    assert fruit.blemish_percent == pytest.approx(percent, abs=3)


def test_an_outline_is_judged_by_how_far_it_is_from_an_ellipse():
    extractor = Extractor(read_recipe("handcrafted"), CropRule(144, 144))
    graph = build(extractor.inputs, {"misshape": Signs.of(extractor).misshape})
    runtime, rgb = Runtime(graph.SerializeToString()), np.zeros((144, 144, 3), np.uint8)
    oval, half = (
        cv2.ellipse(rgb[..., 0].copy(), (72, 72), (66, 40), 30, 0, end, 1, -1) for end in (360, 180)
    )
    found = [runtime.run(image=rgb, mask=mask)["misshape"] for mask in (oval, half, np.ones_like(oval))]
    assert found == pytest.approx([0, 0.06, NO_OUTLINE], abs=0.012)


def test_grade_says_and_shows_where_the_damage_is(blemish_model, ripeline, tmp_path):
    cv2.imwrite(str(photo := tmp_path / "a.png"), picture(6)[..., ::-1])
    [fruit] = json.loads(ripeline("grade", blemish_model, photo, "--json").stdout)["fruits"]
    corners = np.array(fruit["blemish_outlines"][0])
    assert (fruit["label"], fruit["status"]) == ("ripe", "blemished")
    assert (corners.min(axis=0) + corners.max(axis=0)) / 2 == pytest.approx(SPOT, abs=4)

    assert "blemished (ripe)" in ripeline("grade", blemish_model, photo, "--save", tmp_path / "marked").stdout
    blue = read_photo(tmp_path / "marked" / "a.jpg").rgb[..., 2]
    assert blue[corners[:, 1], corners[:, 0]].mean() > BLEMISH_COLOUR[2] / 2


def test_photos_of_damage_test_it_and_are_no_class(grader, blemish_model):
    card, scores = grader.card, grader.card.scores["blemishes"]
    assert (card.format, sorted(card.classes), layout_of(card).blemishes) == (3, sorted(SKINS), True)
    assert (scores["sound"], scores["damaged"], scores["caught"], scores["roc_auc"]) == (18, 4, 1, 1)
    assert "Damage that it caught" in blemish_model.with_suffix(".html").read_text()


def test_one_folder_of_whole_photos_is_enough(ripeline, tmp_path):
    def in_the_field(percent, seed):
        rgb, rng = picture(percent, seed)[:, 10:170], np.random.default_rng(seed)
        leaves = cv2.resize(rng.uniform(0, 1, (12, 12, 1)) * (90, 200, 70), (160, 160))
        return np.where(rgb.min(axis=2, keepdims=True) > 225, leaves, rgb).astype(np.uint8)

    (folder := tmp_path / "tomatoes").mkdir()
    for seed in range(8):
        cv2.imwrite(str(folder / f"{seed}.png"), in_the_field(0, seed)[..., ::-1])
    said = ripeline(
        "train", folder, "--blemishes", "--recipe", "handcrafted", "-o", tmp_path / "m.onnx"
    ).stdout
    grader = Grader(tmp_path / "m.onnx")
    sound, spotted = (grader.grade(in_the_field(percent, 20))[0] for percent in (0, 12))
    assert ("of 8 sound photos" in said, grader.card.crop.masked) == (True, False)
    assert (sound.grade, spotted.grade) == ("tomatoes", "blemished")
    assert spotted.blemish_percent == pytest.approx(12, abs=5)


def test_the_graph_shares_the_network_and_agrees_with_what_was_learnt(weights):
    rule, rng = CropRule(72, 72), np.random.default_rng(0)
    extractor = Extractor(read_recipe("default"), rule, weights)
    signs = Signs.of(extractor)
    inputs = sum(layer.type.shape[1] for layer in signs.layers)
    layers = [rng.normal(0, 0.1, shape) for shape in ((inputs + 1, 8), (9, 1))]
    outputs = {
        "features": extractor.features,
        "cells": signs.cells,
        "haze": Spots(layers).graph(signs)["haze"],
    }
    model, crop = build(extractor.inputs, outputs), cut(picture(), Find.whole(picture()), rule)
    answers = Runtime(model.SerializeToString()).run(image=crop.rgb, mask=crop.mask)

    hidden = (answers["cells"].reshape(inputs, -1).T @ layers[0][:-1] + layers[0][-1]).clip(0)
    chances = 1 / (1 + np.exp(-hidden @ layers[1][:-1] - layers[1][-1]))
    assert answers["haze"] == pytest.approx(chances.mean(), abs=1e-3)
    alone = build(extractor.inputs, {"features": extractor.features})
    blocks = [sum(node.op_type == "HardSwish" for node in each.graph.node) for each in (model, alone)]
    assert blocks[0] == blocks[1] > 0


def test_damaged_photos_lower_the_threshold_but_never_into_the_sound_fruit():
    sound = np.linspace(0.1, 0.5, 200)
    assert best_threshold(sound, np.array([])) == best_threshold(sound, np.array([2, 3])) == 1
    assert best_threshold(np.append(sound, 1.5), np.array([2, 3])) == 1
    assert 0.5 < best_threshold(sound, np.array([0.3, 0.7, 0.9, 2])) < 0.7


def named(*classes, **layout):
    return Dataset([Sample("photos", name, name) for name in classes], list(classes), Layout(**layout))


def test_a_folder_named_for_damage_is_never_taken_for_sound():
    dataset, apart = sound_and_damaged(named("ripe", "Rotten", "blemished", blemishes=True), strictly=False)
    assert (dataset.classes, dataset.layout.defects, len(apart)) == (["ripe", "Rotten"], ("Rotten",), 1)
    assert sound_and_damaged(named("ripe", "rotten"), strictly=False)[0].layout.defects == ()


def test_defects_must_be_some_of_the_classes():
    with pytest.raises(RipelineError, match='"rottn", which is no class'):
        sound_and_damaged(named("ripe", "rotten", defects=("rottn",)), strictly=True)
    with pytest.raises(RipelineError, match="add a folder of sound fruit"):
        sound_and_damaged(named("ripe", "rotten", defects=("ripe", "rotten")), strictly=True)


def test_defects_are_carried_over_to_the_next_model(photos, ripeline, tmp_path):
    for name in "ripe", "unripe":
        shutil.copytree(photos / name, tmp_path / "photos" / name, ignore=lambda _, names: sorted(names)[4:])
    old, new = tmp_path / "old.onnx", tmp_path / "new.onnx"
    ripeline("train", tmp_path / "photos", "--defects", "Unripe", "--recipe", "plain", "-o", old)
    ripeline("train", tmp_path / "photos", "--against", old, "-o", new)
    assert (Grader(new).card.defects, Grader(new).card.format) == (["unripe"], 3)


def test_too_few_photos_are_refused(photos, refusal, tmp_path):
    shutil.copytree(photos / "ripe", tmp_path / "few", ignore=lambda _, names: names[3:])
    assert len(read_training_data(tmp_path / "few", Layout(blemishes=True), one_will_do=True).samples) == 3
    assert "needs 6 photos of sound fruit" in refusal(
        "train", tmp_path / "few", "--blemishes", "-o", tmp_path / "m.onnx"
    )
