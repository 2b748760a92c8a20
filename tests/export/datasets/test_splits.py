from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.errors import RipelineError
from edge.vision.crop import Crop, CropRule
from edge.vision.photos import read_photo
from export.datasets.dataset import Dataset, Layout, Sample
from export.datasets.folds import assign_folds
from export.datasets.groups import fruit_names, group
from export.datasets.lookalikes import likeness, series
from export.datasets.pictures import Pictures, Traits
from export.datasets.reading import read_training_data
from export.training.cutting import crop_of

labelled_groups = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 15)), min_size=1, max_size=80)


def dataset_of(names, labels=None, **layout):
    labels = labels or ["a"] * len(names)
    samples = [
        Sample(Path(), name, label, Path(name), fingerprint=number)
        for number, (name, label) in enumerate(zip(names, labels, strict=True))
    ]
    return Dataset(samples, sorted(set(labels)), Layout(**layout))


@given(labelled_groups, st.integers(2, 10), st.integers(0, 9))
def test_no_group_is_parted_and_no_fold_is_empty(samples, count, seed):
    labels, groups = np.transpose(samples)
    folds = assign_folds(labels, groups, count, seed)
    assert all(len(set(folds[groups == each])) == 1 for each in groups)
    assert set(folds) == set(range(min(count, len(set(groups)))))
    assert (folds == assign_folds(labels, groups, count, seed)).all()


@given(st.lists(st.integers(2, 60), min_size=2, max_size=5), st.integers(0, 9))
def test_separate_fruit_of_each_class_spread_evenly(sizes, seed):
    labels = np.repeat(range(len(sizes)), sizes)
    folds = assign_folds(labels, np.arange(len(labels)), seed=seed)
    for label in range(len(sizes)):
        assert np.ptp(np.bincount(folds[labels == label], minlength=folds.max() + 1)) <= 1


@given(labelled_groups)
def test_a_fruit_is_only_ever_parted_in_a_class_that_says_so(samples):
    samples = samples * 2
    dataset = dataset_of([f"{f}_.jpg" for _, f in samples], [str(c) for c, _ in samples], group=r"^\d+")
    grouping, fruit = group(dataset, fruit_names(dataset), None), np.array([f for _, f in samples])
    trusted = ~np.isin([sample.label for sample in dataset.samples], grouping.same_fruit)
    assert all(len(set(grouping.groups[trusted & (fruit == each)])) <= 1 for each in fruit)
    assert all(len(set(grouping.groups[dataset.labels == label])) > 1 for label in dataset.labels)


def test_a_numeric_target_spreads_its_range_over_the_folds():
    values = np.arange(100.0) ** 2
    folds = assign_folds(values, np.arange(100))
    assert np.bincount(folds[80:]).tolist() == [4] * 5


def test_captured_views_and_altered_copies_name_their_fruit():
    files = ["9_fruit1_view1.jpg", "9_fruit1_view2_calibrated.jpg", "9_fruit12_view1.jpg", "IMG_1.jpg"]
    names = fruit_names(dataset_of([*files, "a_jpg.rf.0f3.jpg", "a_jpg.rf.77c.jpg"]))
    assert [names.index(name) for name in names] == [0, 0, 2, 3, 4, 4]
    assert names[3] is None


@pytest.mark.parametrize(("rule", "cause"), [("(", "not a regular expression"), (r"\d", "does not match")])
def test_a_group_rule_that_fails_is_refused(rule, cause):
    with pytest.raises(RipelineError, match=cause):
        fruit_names(dataset_of(["a.jpg"], group=rule))


def scene(seed, width=96):
    return cv2.resize(
        np.random.default_rng(seed).integers(0, 200, (16, width // 6, 3), np.uint8), (width, 96)
    )


def likenesses(pictures):
    return np.stack([likeness(Crop(np.ascontiguousarray(x), np.ones((96, 96), np.uint8))) for x in pictures])


def test_each_turning_fruit_is_one_series():
    views = [scene(fruit, 120)[:, turn : turn + 96] for fruit in range(4) for turn in range(12)]
    assert series(likenesses(views)).tolist() == np.repeat(range(4), 12).tolist()
    assert series(likenesses(map(scene, range(20)))).tolist() == list(range(20))


def test_separate_fruit_of_one_variety_are_no_series_for_being_filed_together():
    pictures = [scene(variety) + scene(9 + number) // 8 for variety in range(3) for number in range(40)]
    assert len(set(series(likenesses(pictures)))) == 120


@pytest.mark.parametrize(("folder", "one_fruit_a_class"), [("apples/train", True), ("leaves/train", False)])
def test_real_turntable_series_chain_and_real_leaves_do_not(data, folder, one_fruit_a_class):
    dataset = read_training_data(data / folder, Layout())
    rule = CropRule(96, 96, masked=True)
    traits = [Traits.of(read_photo(photo).rgb, fruit=crop_of(photo, rule)) for photo in dataset.photos]
    grouping = group(dataset, fruit_names(dataset), Pictures.of(traits))
    assert grouping.same_fruit == (dataset.classes if one_fruit_a_class else [])
    assert one_fruit_a_class or len(set(grouping.groups)) > 0.9 * len(dataset.samples)
