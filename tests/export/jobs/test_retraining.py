"""`train --against`, and where a model is written."""

import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from edge import Grader
from edge.model.card import Card
from export.datasets.dataset import Layout
from export.training.advice import advise
from export.training.inheritance import layout_of
from tests.edge.page.serving import eventually, handheld

ORDER = ["unripe", "turning", "ripe"]


@pytest.fixture(autouse=True)
def project(photos, tmp_path, monkeypatch):
    """A working folder with six photos of each class, and a recipe that costs next to nothing."""
    monkeypatch.chdir(tmp_path)
    for photo in photos.glob("*/00[0-5].jpg"):
        Path("photos", photo.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(photo, Path("photos", photo.parent.name, f"{photo.parent.name}{photo.stem}_top.jpg"))
    Path("quick.toml").write_text('size = 48\nfeatures = ["mean-lab"]\nclassifier = "naive-bayes"')


def correct(photo, label, number, readings=None):
    """As a station exports it: cut closer, and encoded again."""
    file = Path("corrected", label, f"station-0a1b2c3d_fruit{number}_view0.jpg")
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.open(photo).crop((4, 6, 156, 158)).save(file, quality=90)
    Path("corrected/.station-0a1b2c3d.json").write_text('{"format": 1, "photos": {}}')
    if readings:
        file.with_suffix(".readings.json").write_text(json.dumps(readings))


def test_a_photo_corrected_on_the_page_is_relearnt_by_the_printed_command(ripeline, finding_model, tmp_path):
    ripeline(
        "train",
        "photos",
        "--order",
        ",".join(ORDER),
        "--recipe",
        "quick.toml",
        "--finder",
        finding_model,
        "-o",
        "OLD.onnx",
    )
    with handheld(tmp_path, tmp_path / "OLD.onnx") as (_, visitor):
        assert (
            visitor.ask("POST", "/api/grade", Path("photos/turning/turning001_top.jpg").read_bytes())[0]
            == 200
        )
        eventually(lambda: any(Path("records").rglob("*.jpg")))
        assert visitor.ask("PATCH", "/api/fruit/1", {"correction": "ripe"})[0] == 200
    printed = ripeline("corrections", "station.toml", "-o", "corrected").stdout
    command = shlex.split(printed.partition("Next: ripeline ")[2].replace("PHOTOS", "photos"))
    assert ripeline(*command).exit_code == 0

    old, new = Grader("OLD.onnx").card, Grader("NEW.onnx").card
    assert (new.classes, new.positions, new.measures) == (ORDER, [0, 0.5, 1], ["ripeness"])
    assert (new.recipe["name"], new.recipe["features"]) == ("quick", old.recipe["features"])
    assert (new.detect, new.seal.self_test["boxes"]) == (old.detect, old.seal.self_test["boxes"])
    assert new.scores["by_class"]["ripe"]["samples"] == 7


def test_every_option_carries_over_to_a_retraining_on_corrections(ripeline, photos):
    rows = (
        f"{photo.name},{8 + number * 0.37 % 3:.2f}" for number, photo in enumerate(Path().glob("photos/*/*"))
    )
    Path("brix.csv").write_text("\n".join(["photo,brix", *rows]))
    options = "--order", ",".join(ORDER), "--group", "^(.+)_top", "--sensors", "brix.csv"
    ripeline("train", "photos", *options, "--recipe", "quick.toml", "-o", "old.onnx")
    Path("quick.toml").unlink()
    correct(photos / "ripe/010.jpg", "ripe", 1, {"brix": 9.5})
    correct(photos / "ripe/011.jpg", "ripe", 2)
    shutil.copy(photos / "ripe/012.jpg", "corrected/ripe/IMG_7.jpg")
    Path("brix.csv").write_text(Path("brix.csv").read_text() + "\nIMG_7.jpg,9.1")

    result = ripeline("train", "photos", "corrected", "--against", "old.onnx", "-o", "new.onnx")
    old, new = Grader("old.onnx").card, Grader("new.onnx").card
    assert (new.classes, new.measures, new.sensors) == (ORDER, ["ripeness"], ["brix"])
    assert {**new.recipe, "heads": None} == {**old.recipe, "heads": None}
    assert "kept no brix for them: ripe/station-0a1b2c3d_fruit2" in result.stderr
    assert "does not match them: ripe/IMG_7.jpg." in result.stderr
    assert result.stdout.startswith("Cannot tell whether to switch from old.onnx")
    assert new.scores["against"]["changes"] == ["18 photos became 20 photos"]


def test_a_lost_class_is_the_first_thing_said_and_a_new_one_needs_its_place(ripeline):
    ripeline("train", "photos", "--order", ",".join(ORDER), "--recipe", "quick.toml")
    before = Path("model.onnx").read_bytes()
    shutil.move("photos/turning", "aside")
    first = ripeline("train", "photos", "--against", "model.onnx").stdout.splitlines()[0]
    assert first.startswith("Keep the old model, model.onnx: the new one can never say turning")
    assert Path("model.onnx").read_bytes() == before
    assert Grader("model-new.onnx").card.classes == ["unripe", "ripe"]
    page = Path("model-new.html").read_text()
    assert page.index("Keep the old model") < page.index("would be sorted")

    shutil.move("aside", "photos/orange")
    shutil.copytree("photos/orange", "photos/turning")
    for photo in Path("photos/orange").iterdir():
        Image.merge("RGB", Image.open(photo).split()[::-1]).save(photo)
    assert "orange has no place in the order" in ripeline("train", "photos", "--against", "model.onnx").stdout


def test_the_later_label_wins_for_a_copy_that_was_encoded_again(ripeline):
    correct("photos/turning/turning002_top.jpg", "ripe", 1)
    result = ripeline("train", "photos", "corrected", "--recipe", "quick.toml", "--group", "^(.+)_top")
    counts = {name: each["samples"] for name, each in Grader("model.onnx").card.scores["by_class"].items()}
    assert counts == {"ripe": 7, "turning": 5, "unripe": 6}
    assert "turning002_top.jpg (now ripe)" in result.stderr


@pytest.mark.parametrize("options", [(), ("--against", "model.onnx", "-o", "model.onnx")])
def test_a_model_that_was_not_given_up_is_kept_when_it_is_written_over(ripeline, model, options):
    shutil.copy(model, "model.onnx")
    Path("model-old.onnx").write_text("older still")
    assert "now model-old-2.onnx" in ripeline("train", "photos", "--recipe", "quick.toml", *options).stdout
    assert Path("model-old-2.onnx").read_bytes() == model.read_bytes() != Path("model.onnx").read_bytes()
    assert Path("model-old.onnx").read_text() == "older still"


def test_a_model_from_before_options_were_recorded_shows_most_of_them():
    card = Card(
        task="classify",
        classes=["green/late", "red/early", "red/late"],
        ordered=True,
        positions=[1, 0, 1],
        recipe={"heads": [{"job": "Variety"}]},
        scores={"grouped_by": "--group ^(.+)_"},
    )
    assert layout_of(card) == Layout(group="^(.+)_", order=("early", "late"), cascade=True)


BETTER, SAME, WORSE = (
    {"source": "photos", "better_on": better, "worse_on": worse, "verdict": verdict}
    for better, worse, verdict in ((9, 0, "better"), (2, 1, "no clear change"), (0, 7, "worse"))
)


@pytest.mark.parametrize(
    ("classes", "parts", "only_corrections", "decision"),
    [
        ("ab", [SAME, BETTER], False, "switch"),
        ("abc", [SAME], False, "switch"),
        ("ab", [WORSE, BETTER], False, "keep"),
        ("ab", [SAME], False, "cannot tell"),
        ("ab", [BETTER], True, "cannot tell"),
        ("ac", [BETTER], False, "cannot tell"),
    ],
)
def test_the_decision(classes, parts, only_corrections, decision):
    old, new = (
        Card(task="classify", classes=[*each], scores={"beats_guessing": True}) for each in ("ab", classes)
    )
    assert advise(old, new, {"parts": parts, "only_corrections": only_corrections})["decision"] == decision


def test_a_table_is_retrained_for_the_same_target_and_readings(ripeline):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 40))
    np.savetxt(
        "t.csv",
        np.column_stack([a, b, 2300 + 900 * a + 90 * noise]),
        "%.3f",
        ",",
        header="a,b,grams",
        comments="",
    )
    Path("quick.toml").write_text('classifier = { name = "ridge", alpha = 0.01 }')
    ripeline("train", "t.csv", "--target", "grams", "--ignore", "b", "--recipe", "quick.toml")
    ripeline("train", "t.csv", "--against", "model.onnx", "-o", "new.onnx")
    assert (Grader("new.onnx").card.target, Grader("new.onnx").card.sensors) == ("grams", ["a"])
    page = Path("new.html").read_text()
    assert all(words in page for words in ("<b>off by ", "predicted ", "measured "))
    assert "e+0" not in page[page.index("The largest errors") :]
