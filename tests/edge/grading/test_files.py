import json
import shutil
from pathlib import Path

import pytest

from edge.measures import COLOURS


@pytest.fixture
def photo(photos):
    return min((photos / "ripe").iterdir())


def test_one_bad_file_does_not_stop_the_rest(ripeline, model, photo, tmp_path):
    (tmp_path / "empty.jpg").touch()
    result = ripeline("grade", model, tmp_path / "empty.jpg", photo, "--json")
    bad, good = map(json.loads, result.stdout.splitlines())
    assert result.exit_code == 1
    assert bad == {"file": str(tmp_path / "empty.jpg"), "error": "the file is empty"}
    assert good["file"] == str(photo)
    assert set(good["fruits"][0]) == {"label", "confidence", "status", "box", "probabilities", *COLOURS}


def test_the_table_has_a_row_for_each_fruit_and_then_the_counts(ripeline, model, photo, tmp_path):
    result = ripeline("grade", model, photo, photo, "--save", tmp_path / "marked")
    _, first, _, _, counts = result.stdout.splitlines()
    assert (result.exit_code, first.split()[0], first.split()[-1], counts) == (
        0,
        "ripe",
        str(photo),
        "2 ripe",
    )
    assert {file.name for file in (tmp_path / "marked").iterdir()} == {"000.jpg", "000-2.jpg"}


def test_the_nearest_training_photo_to_one_of_them_is_itself(ripeline, model, photo):
    [fruit] = json.loads(ripeline("grade", model, photo, "--similar", "--json").stdout)["fruits"]
    assert Path(fruit["similar"][0]["file"]).samefile(photo)
    assert [each["label"] for each in fruit["similar"]] == ["ripe"] * 3
    assert photo.name.encode() not in model.read_bytes()


def test_similar_refuses_an_index_that_is_missing_damaged_or_anothers(refusal, model, photo, tmp_path):
    copy, index = tmp_path / "m.onnx", tmp_path / "m.similar.npz"
    copy.write_bytes(model.read_bytes().replace(b'"name":"handcrafted"', b'"name":"handcrafter"'))
    assert "needs this file" in refusal("grade", copy, photo, "--similar")
    index.write_text("PK")
    assert "damaged" in refusal("grade", copy, photo, "--similar")
    shutil.copy(model.with_suffix(".similar.npz"), index)
    assert "another model" in refusal("grade", copy, photo, "--similar")
