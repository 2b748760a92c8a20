import cv2
import numpy as np

from edge.vision.crop import CropRule
from edge.vision.finder import Find
from export.datasets.dataset import Layout
from export.datasets.reading import read_training_data
from export.recipe import read_recipe
from export.training.extractor import Extractor
from export.training.sparing import harmful_changes
from export.training.views import CHANGES, LIGHT, Views
from tests.fakes.spotted import picture

RULE = CropRule(64, 64, masked=True)


def harmful_to(folder):
    return harmful_changes(read_training_data(folder, Layout()), Extractor(read_recipe("handcrafted"), RULE))


def test_classes_that_differ_by_lightness_are_not_relit(tmp_path, photos):
    for index in range(48):
        rgb, name = picture(seed=index), ("pale", "dark")[index % 2]
        rgb[rgb.min(axis=2) < 225] = rgb[rgb.min(axis=2) < 225] * (0.8 if name == "dark" else 1)
        (tmp_path / name).mkdir(exist_ok=True)
        cv2.imwrite(str(tmp_path / name / f"{index}.png"), rgb)
    assert LIGHT in harmful_to(tmp_path)
    assert not harmful_to(photos)


def test_copies_that_are_spared_every_change_are_only_turned():
    rgb = np.full((40, 40, 3), 120, np.uint8)
    views = Views(rgb, Find(Find.whole(rgb).box, np.ones((40, 40), np.uint8)), RULE, seed=0)
    spared, usual = ([views.varied(changes) for _ in range(8)] for changes in (CHANGES, ()))
    assert all((crop.rgb[crop.mask > 0] == 120).all() for crop in spared)
    assert [(crop.rgb[crop.mask > 0] == 120).all() for crop in usual] == [False, True] * 4
