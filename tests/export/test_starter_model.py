import json

import cv2
import numpy as np
import pytest

from edge import Grader
from edge.files import SHIPPED_MODELS


def tomato(colour, gloss=1):
    rows, columns = np.indices((240, 320, 1))[:2]
    radius = np.hypot((rows - 120) / 65, (columns - 160) / 40)
    light = 180 * np.exp(-((rows - 100) ** 2 + (columns - 150) ** 2) / 100) - 0.5 * radius**2 * colour
    return np.where(radius < 1, colour + gloss * light, 235).clip(0, 255).astype(np.uint8)


def test_a_flat_disc_of_the_right_colour_is_unknown():
    assert Grader("tomato").grade(tomato((190, 35, 20), gloss=0))[0].status == "unknown"


def test_its_bare_name_grades_drawn_tomatoes_in_order(ripeline, tmp_path):
    for number, colour in enumerate([(150, 190, 70), (240, 150, 35), (190, 35, 20)]):
        cv2.imwrite(str(tmp_path / f"{number}.png"), tomato(colour)[..., ::-1])
    lines = ripeline("grade", "tomato", tmp_path, "--json").stdout.splitlines()
    fruits = [json.loads(line)["fruits"][0] for line in lines]
    assert [fruit["label"] for fruit in fruits] == ["green", "orange", "red"]
    assert fruits[0]["ripeness"] < fruits[1]["ripeness"] < fruits[2]["ripeness"]


@pytest.mark.parametrize(
    ("folder", "label"), [("verde", "green"), ("alaranjado", "orange"), ("vermelho", "red")]
)
def test_it_still_knows_the_photos_that_taught_it(data, folder, label):
    """Fails when finding or cropping has changed so much that the model needs rebuilding."""
    grader = Grader("tomato")
    fruits = [grader.grade_file(photo)[0] for photo in (data / "tomatoes" / folder).iterdir()]
    assert np.mean([(fruit.label, fruit.status) == (label, "ok") for fruit in fruits]) > 0.9


def test_its_card_quotes_the_file():
    scores, page = Grader("tomato").card.scores, (SHIPPED_MODELS / "tomato.md").read_text(encoding="utf-8")
    assert "{:.1%} (95% interval {:.1%} to {:.1%})".format(scores["accuracy"], *scores["interval"]) in page
    assert f"{(SHIPPED_MODELS / 'tomato.onnx').stat().st_size / 1e6:.1f} MB" in page
