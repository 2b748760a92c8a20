"""Grouping from the pictures alone, on drawn scenes. No file's name says anything."""

import io
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageOps

from edge.simulation.drawing import SKINS, DrawnFruit
from edge.vision.photos import read_photo
from export.datasets.dataset import Dataset, Layout, Sample
from export.datasets.groups import fruit_names, group
from export.datasets.pictures import Pictures, Traits
from export.datasets.reading import read_training_data


def ground(rng, colour=(120, 110, 90), side=160):
    """Mottled at several sizes."""
    mottles = sum(cv2.resize(rng.normal(0, 20, (n, n, 1)), (side, side)) for n in (8, 20, 50))
    return (mottles[..., None] + colour + rng.normal(0, 6, (side, side, 3))).clip(0, 255).astype(np.uint8)


def saved(picture):
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=80)
    return np.asarray(Image.open(file))


def grouped(pictures, labels=None):
    samples = [
        Sample(Path(), "", label, Path(f"{number}.jpg"), fingerprint=number)
        for number, label in enumerate(labels or "a" * len(pictures))
    ]
    dataset = Dataset(samples, sorted({sample.label for sample in samples}))
    return group(dataset, fruit_names(dataset), Pictures.of([*map(Traits.of, pictures)]))


CHANGES = {
    "turned": lambda picture: picture.rotate(33, Image.Resampling.BILINEAR),
    "turned on white": lambda picture: picture.rotate(
        200, Image.Resampling.BILINEAR, True, fillcolor="white"
    ),
    "shifted": lambda picture: picture.rotate(0, translate=(25, -18)),
    "flipped": ImageOps.flip,
    "cropped": lambda picture: picture.crop((10, 30, 130, 150)).resize((160, 160)),
    "recoloured": lambda picture: ImageEnhance.Contrast(Image.merge("RGB", picture.split()[::-1])).enhance(
        0.6
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_copy_joins_its_original_and_no_other(change):
    rng = np.random.default_rng(0)
    originals = [ground(rng) for _ in range(4)]
    copies = [saved(CHANGES[change](Image.fromarray(each))) for each in originals]
    assert Pictures.of([*map(Traits.of, originals + copies)]).originals.tolist() == [0, 1, 2, 3] * 2


def test_a_resaved_copy_of_a_fruit_with_no_grain_is_found():
    discs = [
        cv2.circle(np.full((64, 64, 3), 240, np.uint8), (32, 32), 20, (red, 60, 40), -1)
        for red in (90, 150, 210)
    ]
    pictures = Pictures.of([*map(Traits.of, [*discs, discs[1] + 1])])
    assert pictures.originals.tolist() == [0, 1, 2, 1]


@pytest.mark.parametrize("cloth", [False, True])
def test_separate_fruit_on_one_background_stay_apart(cloth):
    rng = np.random.default_rng(0)
    background = ground(rng) if cloth else np.full((160, 160, 3), 235, np.uint8)
    pictures = [background.copy() for _ in range(16)]
    for picture in pictures:
        DrawnFruit.random(SKINS["ripe"], rng).paint(picture, *rng.uniform(65, 95, 2), rng.uniform(60, 90))
    assert len(set(Pictures.of([*map(Traits.of, pictures)]).originals)) == 16


def test_pictures_with_nothing_in_them_are_no_copies():
    blanks = [np.full((side, 40, 3), shade, np.uint8) for side, shade in ((1, 0), (40, 120), (3000, 255))]
    assert len(set(grouped(blanks).groups)) == 3


@pytest.mark.parametrize("shuffled", [False, True])
def test_frames_that_share_no_pixels_are_one_clip_whatever_their_order(shuffled):
    rng = np.random.default_rng(0)
    colours = [(red, green, 100) for red in (80, 105, 130, 155) for green in (85, 110, 135)]
    clips = np.repeat(rng.permutation(12), 5)
    labels = ["a"] * 30 + ["b"] * 30
    if shuffled:
        clips = np.concatenate([rng.permutation(half) for half in np.split(clips, 2)])
    grouping = grouped([ground(rng, colours[clip], 64) for clip in clips], labels)
    assert all(len(set(grouping.groups[clips == clip])) == 1 for clip in range(12))
    assert len(set(grouping.groups)) >= 9
    assert grouping.guessed == shuffled


def test_separate_scenes_are_no_clip():
    rng = np.random.default_rng(0)
    grouping = grouped([ground(rng, rng.uniform(90, 150, 3), 64) for _ in range(48)], "a" * 24 + "b" * 24)
    assert len(set(grouping.groups)) >= 44


def test_real_avocados_share_a_group_only_with_themselves(data):
    photos = read_training_data(data / "avocados/train", Layout()).photos[::4]
    groups = grouped([read_photo(photo).rgb for photo in photos]).groups
    assert len({(each, photo.name[:8]) for each, photo in zip(groups, photos, strict=True)}) == len(
        set(groups)
    )
