"""Each feature against scikit-image, SciPy or OpenCV, and against cases worked on paper."""

from functools import cache

import numpy as np
import pytest
from scipy import ndimage
from skimage import measure

from edge.errors import RipelineError
from edge.model.runtime import Runtime
from edge.vision.crop import Crop, CropRule
from export.features import FEATURES
from export.recipe import Recipe
from export.training.extractor import Extractor
from tests.export.features.oracles import ORACLES

SIDE = 64
HANDCRAFTED = [name for name in FEATURES if name != "mobilenet"]


@cache
def extractor(name, shape=(SIDE, SIDE), **settings):
    recipe = Recipe(features={"name": name, **settings}, classifier="ridge")
    return Extractor(recipe, CropRule(shape[1], shape[0]))


def measured(name, pixels, mask=None, **settings):
    """`pixels` are RGB or grey. The graph is run directly, as on a board."""
    pixels = np.asarray(pixels, np.uint8)
    rgb = pixels if pixels.ndim == 3 else np.dstack([pixels] * 3)
    mask = np.ones(rgb.shape[:2]) if mask is None else mask
    graph = extractor(name, rgb.shape[:2], **settings).graph
    return Runtime(graph).run(image=rgb, mask=mask.astype(np.uint8))["features"][0]


def mottled(shape, seed=0):
    rng = np.random.default_rng(seed)
    smooth = ndimage.gaussian_filter(rng.normal(size=(*shape, 3)), (2, 3, 0))
    return (120 + 60 * smooth / smooth.std() + rng.normal(0, 8, smooth.shape)).clip(0, 255).astype(np.uint8)


def blob(shape):
    """Lopsided, with a hole."""
    rows, columns = np.indices(shape) / np.reshape(shape, (2, 1, 1)) - 0.5
    return (np.hypot(rows + 0.3 * columns, 1.3 * columns) < 0.45) & (
        np.hypot(rows - 0.1, columns - 0.1) > 0.1
    )


@pytest.mark.parametrize("masked", [False, True], ids=["whole", "masked"])
@pytest.mark.parametrize("size", [(SIDE, SIDE), (51, 70)], ids=str)
@pytest.mark.parametrize("name", HANDCRAFTED)
def test_a_feature_agrees_with_its_oracle(name, size, masked):
    rgb, mask = mottled(size), blob(size) if masked else np.ones(size, bool)
    np.testing.assert_allclose(measured(name, rgb, mask), np.ravel(ORACLES[name](rgb, mask)), 2e-4, 2e-5)


@pytest.mark.parametrize("name", HANDCRAFTED)
def test_the_background_makes_no_difference(name):
    rgb, mask = mottled((SIDE, SIDE)), blob((SIDE, SIDE))
    elsewhere = np.where(mask[..., None], rgb, mottled((SIDE, SIDE), seed=1))
    np.testing.assert_allclose(measured(name, rgb, mask), measured(name, elsewhere, mask), 1e-6, 1e-6)


@pytest.mark.parametrize("name", FEATURES)
def test_flat_empty_and_one_pixel_regions_give_numbers(name, weights):
    found = Extractor(Recipe(features=name, classifier="ridge"), CropRule(SIDE, SIDE), weights)
    runtime, dot = Runtime(found.graph), np.zeros((SIDE, SIDE), np.uint8)
    dot[5, 9] = 1
    assert len(set(found.names)) == len(found.names)
    for rgb in (mottled(dot.shape), *(np.full((SIDE, SIDE, 3), level, np.uint8) for level in (0, 77, 255))):
        for mask in (np.ones_like(dot), dot, 0 * dot):
            values = runtime.run(image=rgb, mask=mask)["features"]
            assert values.shape == (1, len(found.names))
            assert np.abs(values).max() < 1e6


def test_training_refuses_an_empty_mask():
    with pytest.raises(RipelineError, match="mask is empty"):
        extractor("mean-rgb").run(Crop(mottled((SIDE, SIDE)), np.zeros((SIDE, SIDE), np.uint8)))


FLAT = np.full((SIDE, SIDE), 77)
BOX = np.pad(np.zeros((10, 20)), ((20, 34), (30, 14)), constant_values=255)
WAVES = np.tile([228, 128, 28, 128], (SIDE, SIDE // 4))


@pytest.mark.parametrize(
    ("name", "pixels", "expected"),
    [
        ("mean-lab", [[[255, 0, 0]]], [53.24, 80.09, 67.20]),
        ("mean-hsv", [[[255, 0, 51], [255, 51, 0]]], [0, 1, 1]),  # either side of red, not cyan
        ("mean-hsv", [[[0, 255, 255]]], [0.5, 1, 1]),
        ("colour-moments", [[0, 0], [0, 255]], [63.75, 110.42, 1.155, 2.333, 0.811] * 3),
        ("grey-histogram", [[0, 0], [0, 255]], [63.75, 110.42, 1.155, 0.625, 0.811]),
        ("bglam", [[0, 0], [30, 30]], np.bincount([0, 1, 9], [2, 4, 2], 45) / 12),
        ("shape", BOX, [200, 24.5, 39.5, np.pi / 2, 56, 0.801, 2, 1, *[1] * 20]),
        ("fourier", WAVES, [0, 1, 0, 1, 0, 0, np.log(2 * (50 * SIDE**2) ** 2 / 3206)]),
        ("rst", FLAT, [np.log10(1e12 / 6), *[0] * 6]),
        ("colour-moments", FLAT, [77, 0, 0, 0, 0] * 3),
        ("colour-statistics", 0 * FLAT, [0] * 40),
        ("hue-histogram", FLAT, [1, *[0] * 24]),
        ("glcm", FLAT, [1, 0, 1, 1, 0] * 8),
        ("glcm-summary", FLAT, [1, 0, 0, 0, 1, 0, 1, 0, 0, 0]),
        ("gabor", FLAT, [0] * 40),
        ("fourier", FLAT, [0] * 7),
        ("hog", FLAT, [0] * 144),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_case_worked_on_paper(name, pixels, expected):
    np.testing.assert_allclose(measured(name, pixels), expected, rtol=1e-3, atol=1e-5)


def test_the_outline_is_the_mask_whatever_its_pixels():
    mask = blob((SIDE, SIDE))
    for name in ("shape", "rst"):
        outline = measured(name, mottled(mask.shape), mask, of="outline")
        np.testing.assert_allclose(outline, ORACLES[name](np.zeros((SIDE, SIDE, 3)), mask), 2e-4, 2e-5)


def test_the_euler_number_of_noise():
    """Noise holds every way in which pixels can touch."""
    for seed, density in enumerate((0.2, 0.5, 0.8)):
        figure = np.random.default_rng(seed).random((SIDE, SIDE)) < density
        assert measured("shape", 255 * ~figure)[7] == measure.euler_number(figure, connectivity=2)
