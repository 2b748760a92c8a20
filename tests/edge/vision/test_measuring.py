import cv2
import numpy as np
import pytest

from edge import Grader
from edge.measures import COLOURS
from edge.vision.colours import colour_shares
from edge.vision.finder import Find
from edge.vision.shapes import trimmed
from edge.vision.sizes import CUT_OFF, sizes_of
from tests.fakes.spotted import DIAMETER, MIDDLE, picture


def test_colour_bands_share_out_the_skin_and_leave_out_glints():
    rgb = np.zeros((120, 120, 3), np.uint8)
    rgb[:] = 100, 160, 50
    rgb[:, 48:], rgb[:, 60:], rgb[:, 84:] = (220, 190, 60), (235, 140, 135), (190, 30, 30)
    rgb[:20] = 255
    shares = colour_shares(rgb, Find(Find.whole(rgb).box, np.ones((12, 12), np.uint8)))
    assert [shares[name] for name in COLOURS] == pytest.approx([40, 10, 20, 30, 50], abs=1)
    assert colour_shares(rgb, Find.whole(rgb)) == {}


@pytest.mark.parametrize("degrees", [0, 30, 90, 125])
def test_length_and_width_do_not_depend_on_how_a_fruit_lies(degrees):
    mask = cv2.ellipse(np.zeros((200, 200), np.uint8), ((100, 100), (160, 90), degrees), 1, -1)
    sizes = sizes_of(trimmed(mask), mm_per_px=0.5)
    assert sizes == pytest.approx({"diameter_mm": 60, "length_mm": 80, "width_mm": 45}, abs=1)


def test_a_fruit_that_the_pictures_edge_cuts_has_no_size(model):
    grader, left = Grader(model), MIDDLE[0] - DIAMETER // 2
    grazed, cut = (grader.grade(picture()[:, left + px :], mm_per_px=1)[0] for px in (1, 15))
    assert (grazed.diameter_mm, grazed.advice) == (pytest.approx(DIAMETER, abs=2), None)
    assert (cut.status, cut.advice, cut.diameter_mm) == ("ok", CUT_OFF, None)
