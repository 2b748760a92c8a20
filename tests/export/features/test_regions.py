import numpy as np
import pytest
import spox
from scipy import ndimage
from skimage import filters

from edge.model.runtime import Runtime
from export.features.regions import cut_region
from export.graphs.model_file import build
from export.steps import Step


def cut(steps, grey, mask=None):
    """Each patch's grey levels and mask."""
    inputs = {
        "image": spox.argument(spox.Tensor(np.uint8, (*grey.shape, 3))),
        "mask": spox.argument(spox.Tensor(np.uint8, grey.shape)),
    }
    region = cut_region([Step.model_validate(step) for step in steps], *inputs.values())
    found = Runtime(build(inputs, {"grey": region.grey, "inside": region.mask}).SerializeToString()).run(
        image=np.dstack([grey] * 3).astype(np.uint8),
        mask=(np.ones(grey.shape) if mask is None else mask).astype(np.uint8),
    )
    return found["grey"][:, 0], found["inside"][:, 0].astype(bool)


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape)


@pytest.mark.parametrize(("side", "first", "last"), [(50, 103, 152), (100, 78, 177)])
def test_the_palm_papers_central_squares(side, first, last):
    grey, span = noise(256, 256), slice(first, last + 1)
    pixels, mask = cut([{"name": "centre", "side": side}], grey, grey > 99)
    np.testing.assert_array_equal(pixels, [grey[span, span]])
    np.testing.assert_array_equal(mask, [grey[span, span] > 99])


def test_thorns_keep_a_line_and_not_a_square():
    grey = np.full((64, 64), 150)
    grey[10:13, :] = grey[30:50, 20:40] = 40
    thorns = cut(["thorns"], grey)[1][0]
    assert thorns[10:13].all()
    assert thorns.sum() == 3 * 64


def test_thorns_agree_with_scipy():
    grey = ndimage.uniform_filter(noise(50, 70), 5)
    expected = ndimage.grey_closing(grey, 7) - ndimage.grey_opening(grey, 7) > 20
    assert 0.1 < expected.mean() < 0.9
    np.testing.assert_array_equal(cut(["thorns"], grey)[1][0], expected)


@pytest.mark.parametrize("paper", ["white", "black"])
def test_threshold_keeps_the_largest_object_on_either_paper(paper):
    rows, columns = np.indices((150, 200))
    leaf, crumb = np.hypot(rows - 80, (columns - 120) / 1.2) < 55, np.hypot(rows - 20, columns - 15) < 9
    grey = ndimage.gaussian_filter(np.where(leaf | crumb, 60, 220) + noise(150, 200) // 8, 2)
    grey = grey if paper == "white" else 255 - grey
    bright = grey > filters.threshold_otsu(grey)
    blobs, count = ndimage.label(bright != bright[0, 0], np.ones((3, 3)))
    assert count == 2
    np.testing.assert_array_equal(cut(["threshold"], grey)[1][0], blobs == blobs[80, 120])


def test_threshold_follows_a_winding_object_at_a_given_level():
    snake = np.zeros((32, 32), bool)
    snake[1:22:2, 1:31] = snake[2:21:4, 30] = snake[4:21:4, 1] = True
    grey = np.where(snake, 100, 101)
    grey[24:31, 1:31] = 0  # larger than any one bend, and smaller than the whole
    np.testing.assert_array_equal(cut([{"name": "threshold", "level": 100}], grey)[1][0], snake)


@pytest.mark.parametrize(
    ("centroid", "rows", "columns"), [((300, 400), (172, 300), (272, 400)), ((20, 780), (0, 128), (544, 672))]
)
def test_patches_meet_at_the_centroid_and_stay_in_the_frame(centroid, rows, columns):
    grey, mask = noise(600, 800), np.zeros((600, 800))
    mask[centroid[0] - 10 : centroid[0] + 11, centroid[1] - 10 : centroid[1] + 11] = 1
    pixels, inside = cut([{"name": "patches", "side": 128}], grey, mask)
    np.testing.assert_array_equal(pixels, [grey[r : r + 128, c : c + 128] for r in rows for c in columns])
    assert inside.sum() == 21**2


def test_a_blank_picture_has_empty_patches():
    pixels, mask = cut(["threshold", {"name": "patches", "side": 16}], np.full((40, 40), 200))
    assert pixels.shape == (4, 16, 16)
    assert not mask.any()
