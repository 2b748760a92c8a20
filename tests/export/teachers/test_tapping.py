"""From taps in Chromium to a finder, with the real large models. These need the `detect` extra."""

from itertools import islice

import cv2
import pytest

from edge import Grader
from edge.vision.video import read_video
from export.piles.sitting import Sitting
from tests.edge.page.phone import CHROMIUM, DRIVER
from tests.export.page.desk import EGGS_AT_14_S, LAPTOP, Desk, served
from tests.export.teachers.test_teaching import fetched  # noqa: F401

pytestmark = pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="needs chromium and chromedriver")


def test_a_few_taps_on_the_egg_clip_make_a_model_that_counts_eggs(data, tmp_path):
    """A second of it, and a tiny finder. benchmarks/labelling_eggs.py takes the whole clip."""
    frames = [picture() for _, picture in islice(read_video(data / "belt/eggs/clip.mp4"), 435, 465)]
    clip = cv2.VideoWriter(str(tmp_path / "eggs.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 30, (478, 850))
    for rgb in frames:
        clip.write(rgb[..., ::-1])
    clip.release()
    recipe = tmp_path / "tiny.toml"
    recipe.write_text(
        'task = "detect"\npretrained = false\nbackbone = "test_convnext"\nsize = 192\nepochs = 12'
    )

    desk = Desk(tmp_path, *LAPTOP)
    try:
        with served(Sitting(tmp_path / "eggs.mp4", tmp_path / "labels", str(recipe))) as address:
            desk.browser.get(address)
            desk.slide("aside input", 0)
            desk.sees("at 0.0 s")
            assert desk.tap_to_a_model(EGGS_AT_14_S, "egg") == 6
            assert desk.taps <= 10
            desk.tap("Train again")
            desk.find(".log")
            desk.wait_for("iframe")
            assert "Keeping the finder" in (tmp_path / "labels/.train.log").read_text()
    finally:
        desk.browser.quit()
    found = Grader(tmp_path / "labels/model.onnx").grade(frames[24])
    assert sum(each.status != "unknown" for each in found) == pytest.approx(6, abs=1)
