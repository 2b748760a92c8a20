"""The real large models, which are fetched once. These need the `detect` extra."""

import shutil
from dataclasses import replace

import pytest
from PIL import Image

from edge import Grader
from edge.errors import RipelineError
from edge.simulation.belt import DrawnBelt
from export.teachers.footage import Still

pytest.importorskip("transformers")

BELT = DrawnBelt(12, pitch_mm=75, size_px=(320, 128), mm_per_px=1, surface="holes", first_at=0.4)


@pytest.fixture(scope="module", autouse=True)
def fetched():
    from export.teachers.models import Describer, Tracer

    try:
        Describer(None), Tracer(None)
    except RipelineError as error:
        pytest.skip(str(error))


@pytest.fixture
def closeups(photos, tmp_path):
    for photo in photos.glob("*/00[012].jpg"):
        (tmp_path / "closeups" / photo.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(photo, tmp_path / "closeups" / photo.parent.name)
    return tmp_path / "closeups"


def test_close_ups_and_scenes_make_a_model_that_finds_fruit_and_no_holes(closeups, tmp_path, ripeline):
    (tmp_path / "scenes").mkdir()
    for tenth in (0, 5, 10):
        Image.fromarray(BELT.picture(tenth / 10)).save(tmp_path / f"scenes/{tenth}.png")
    recipe = tmp_path / "tiny.toml"
    recipe.write_text(
        'task = "detect"\npretrained = false\nbackbone = "test_convnext"\nsize = 160\nepochs = 12'
    )
    model = tmp_path / "m.onnx"
    result = ripeline("train", closeups, "--scenes", tmp_path / "scenes", "--recipe", recipe, "-o", model)
    assert result.exit_code == 0, result.output
    assert "The outlines that it learnt from" in model.with_suffix(".html").read_text()

    other = replace(BELT, count=4, seed=1, first_at=0.35)
    fruits = sorted(Grader(model).grade(other.picture(0), mm_per_px=1), key=lambda fruit: -fruit.box.left)
    assert [fruit.label for fruit in fruits] == [fruit.label for fruit in other.passengers]
    assert [fruit.diameter_mm for fruit in fruits] == pytest.approx(
        [p.diameter_mm for p in other.passengers], rel=0.15
    )


def test_scenes_with_no_such_fruit_are_refused(closeups):
    from export.teachers.teaching import outline_scenes

    bare = [Still("", replace(BELT, surface=each, first_at=-2).picture(0)) for each in ("holes", "cups")]
    with pytest.raises(RipelineError, match="look like"):
        outline_scenes(sorted(closeups.glob("*/*")), bare, None)


def test_close_ups_of_several_fruit_are_refused(tmp_path):
    from export.teachers.teaching import outline_scenes

    for seed in range(3):
        belt = DrawnBelt(3, pitch_mm=62, size_px=(200, 120), mm_per_px=1, first_at=0.31, wander=0, seed=seed)
        Image.fromarray(belt.picture(0)).save(tmp_path / f"{seed}.png")
    with pytest.raises(RipelineError, match="one fruit in the middle"):
        outline_scenes(sorted(tmp_path.iterdir()), [Still("", BELT.picture(0))], None)
