import json
import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps

from edge import Grader
from export.training import fitting


@pytest.fixture
def quick(tmp_path):
    """The options for a recipe that costs next to nothing."""
    (tmp_path / "quick.toml").write_text('size = 48\nfeatures = ["mean-lab"]\nclassifier = "naive-bayes"')
    return "--recipe", tmp_path / "quick.toml", "-o", tmp_path / "new.onnx"


@pytest.fixture
def refiled(photos, tmp_path):
    """Copies a slice of one drawn class into a folder of a new data set."""

    def copy(kind, part, folder, rename="{}"):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        for photo in sorted((photos / kind).iterdir())[part]:
            shutil.copy(photo, (tmp_path / folder / photo.name).with_stem(rename.format(photo.stem)))
        return tmp_path / folder.split("/")[0]

    return copy


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_the_report_is_one_offline_file_with_the_papers_measures(model):
    report = model.with_suffix(".html").read_text()
    for measure in ("specificity", "F1", "kappa", "Matthews", "MAE", "RMSE", "ROC", "Precision and recall"):
        assert measure in report
    assert "http" not in report
    assert Grader(model).card.scores["accuracy"] > 0.9


def test_evaluate_matches_classes_by_name_and_knows_its_own_photos(ripeline, model, refiled):
    refiled("unripe", slice(3), "test/UNRIPE")
    folder = refiled("turning", slice(1), "test/ripe")
    [scores] = lines(ripeline("evaluate", model, folder, "--json"))
    assert (scores["accuracy"], scores["samples"], scores["trained_on"]) == (0.75, 4, 4)
    assert "trained on 4 of these" in ripeline("evaluate", model, folder).stdout


def test_evaluate_names_a_class_that_the_model_lacks(refusal, model, refiled):
    assert 'did you mean "ripe"' in refusal("evaluate", model, refiled("ripe", slice(2), "test/rippe"))


def test_ordered_classes_give_a_ripeness(ripeline, photos, quick):
    assert "one step off" in ripeline("train", photos, "--order", "unripe,turning,ripe", *quick).stdout
    grader = Grader(quick[-1])
    ripeness = [grader.grade_file(min((photos / name).iterdir()))[0].ripeness for name in grader.card.classes]
    assert ripeness == pytest.approx([0, 0.5, 1], abs=0.1)
    assert "How far off" in quick[-1].with_suffix(".html").read_text()


def test_a_cascade_is_one_file_that_names_variety_and_stage(ripeline, refiled, quick):
    for kind, folder in (("ripe", "red/late"), ("turning", "red/early"), ("unripe", "green/early")):
        refiled(kind, slice(8), f"data/train/{folder}")
        data = refiled(kind, slice(8, 12), f"data/test/{folder}")
    ripeline("train", data, "--cascade", "--order", "early,late", *quick)
    [scores] = lines(ripeline("evaluate", quick[-1], data, "--json"))
    assert list(scores["by_class"]) == ["green/early", "red/early", "red/late"]
    assert (scores["accuracy"], scores["trained_on"], scores["steps_off"]) == (1, 0, [12, 0])
    assert Grader(quick[-1]).grade_file(min((data / "test/red/early").iterdir()))[0].ripeness < 0.1


def test_readings_join_photos_by_name_from_training_to_grading(ripeline, refusal, refiled, quick, tmp_path):
    refiled("ripe", slice(8), "data/sweet")
    data = refiled("ripe", slice(8, 16), "data/sour")
    photos, table = sorted(data.glob("*/*")), tmp_path / "brix.csv"
    rows = [f"{8 + 6 * (p.parent.name == 'sweet')},{n * 7 % 10};{p.name}" for n, p in enumerate(photos)]
    table.write_text("\n".join(["Brix;photo", *reversed(rows)]))
    ripeline("train", data, "--sensors", table, *quick)
    assert lines(ripeline("evaluate", quick[-1], data, "--sensors", table, "--json"))[0]["accuracy"] == 1
    assert "Brix" in refusal("grade", quick[-1], data)

    table.write_text("\n".join(["brix;photo", *rows[1:]]))
    missing, *graded = lines(ripeline("grade", quick[-1], *photos, "--sensors", table, "--json"))
    assert "no row" in missing["error"]
    assert [line["fruits"][0]["label"] for line in graded] == [photo.parent.name for photo in photos[1:]]


def test_a_laboratory_value_is_learnt_from_photos(ripeline, photos, quick, tmp_path):
    oil, table = {"unripe": 10.5, "turning": 20.5, "ripe": 30.5}, tmp_path / "lab.csv"
    table.write_text("file,oil\n" + "".join(f"{p},{oil[p.parent.name]}\n" for p in photos.glob("*/*")))
    quick[1].write_text(quick[1].read_text().replace("naive-bayes", "knn"))
    ripeline("train", photos, "--sensors", table, "--target", "oil", *quick)
    [line] = lines(ripeline("grade", quick[-1], min((photos / "ripe").iterdir()), "--json"))
    assert line["fruits"][0]["value"] == pytest.approx(30.5, abs=1)
    assert lines(ripeline("evaluate", quick[-1], photos, "--sensors", table, "--json"))[0]["mae"] < 1


def test_a_table_alone_trains_grades_and_states_its_error(ripeline, tmp_path):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 120))
    rows = np.column_stack([a, b, 50 + 10 * a + noise])
    np.savetxt(tmp_path / "old.csv", rows[:90], "%.4f", ",", header="a,b,oil", comments="")
    np.savetxt(tmp_path / "new.csv", rows[90:, ::-1], "%.4f", ";", header="OIL;b;a", comments="")
    ripeline("train", tmp_path / "old.csv", "--target", "oil", "-o", tmp_path / "m.onnx")
    graded = lines(ripeline("grade", tmp_path / "m.onnx", tmp_path / "new.csv", "--json"))
    errors = np.abs([line["fruits"][0]["value"] for line in graded] - rows[90:, 2])
    assert [line["row"] for line in graded] == list(range(2, 32))
    assert np.mean(errors < graded[0]["fruits"][0]["within"]) > 0.8
    [scores] = lines(ripeline("evaluate", tmp_path / "m.onnx", tmp_path / "new.csv", "--json"))
    assert scores["mae"] == pytest.approx(errors.mean(), abs=1e-3)
    assert scores["mae"] < 1.5


@pytest.mark.parametrize("recipe", ["handcrafted", "citrus-leaf"])
def test_shuffled_labels_score_chance_despite_copies_and_patches(ripeline, tmp_path, recipe):
    rng = np.random.default_rng(0)
    for number in range(30):
        folder = tmp_path / "data" / "abc"[number % 3]
        folder.mkdir(parents=True, exist_ok=True)
        picture = Image.fromarray(rng.integers(0, rng.integers(60, 256, 3), (12, 12, 3)).astype(np.uint8))
        picture.resize((96, 96)).save(folder / f"{number}.jpg")
        ImageOps.mirror(picture.resize((120, 120))).save(folder / f"copy of {number}.png")
    ripeline("train", tmp_path / "data", "--recipe", recipe, "-o", tmp_path / "m.onnx")
    scores = Grader(tmp_path / "m.onnx").card.scores
    assert scores["groups"] <= 30
    assert scores["accuracy"] < 0.55


def test_an_old_model_gets_no_credit_for_photos_that_it_learnt_by_heart(ripeline, refiled, quick, tmp_path):
    refiled("ripe", slice(0, 12, 2), "old/a")
    old = refiled("ripe", slice(1, 12, 2), "old/b")
    new = refiled("ripe", slice(12, 16), "new/b")
    quick[1].write_text(quick[1].read_text().replace('"naive-bayes"', '{ name = "knn", k = 1 }'))
    ripeline("train", old, *quick[:-1], tmp_path / "old.onnx")
    ripeline("train", old, new, "--against", tmp_path / "old.onnx", *quick)
    seen, fresh = Grader(quick[-1]).card.scores["against"]["parts"]
    assert (seen["samples"], fresh["samples"], seen["verdict"]) == (12, 4, "no clear change")
    assert seen["old_error"] == pytest.approx(1 - Grader(tmp_path / "old.onnx").card.scores["accuracy"])
    assert seen["old_error"] > 0.2
    [on_new] = lines(ripeline("evaluate", tmp_path / "old.onnx", new, "--json"))
    assert fresh["old_error"] == pytest.approx(1 - on_new["accuracy"])
    assert "Against old.onnx" in quick[-1].with_suffix(".html").read_text()


@pytest.mark.parametrize(("second", "calibrated"), [("{}_calibrated", True), ("{}", False)])
def test_colour_counts_as_calibrated_only_if_every_photo_was(ripeline, refiled, quick, second, calibrated):
    refiled("ripe", slice(2), "data/<b>ripe", "{}_calibrated")
    ripeline("train", refiled("unripe", slice(2), "data/unripe", second), *quick)
    assert Grader(quick[-1]).card.colour_calibrated is calibrated
    assert "<b>ripe" not in quick[-1].with_suffix(".html").read_text()


@pytest.mark.parametrize(
    ("unripe", "spoilt", "cause"),
    [
        (0, None, '"ripe" is the only class'),
        (1, None, 'the class "unripe" has one photo'),
        (3, b"", "bad.jpg: the file is empty"),
        (3, b"<html>", "bad.jpg: it is not a photo"),
    ],
)
def test_bad_data_gets_one_line_and_leaves_the_old_model(refusal, refiled, quick, unripe, spoilt, cause):
    refiled("ripe", slice(3), "data/ripe")
    data = refiled("unripe", slice(unripe), "data/unripe")
    if spoilt is not None:
        (data / "ripe" / "bad.jpg").write_bytes(spoilt)
    quick[-1].write_text("the old model")
    assert cause in refusal("train", data, *quick)
    assert quick[-1].read_text() == "the old model"


def test_wrong_paths_are_named(refusal, photos, model, tmp_path):
    output = ("-o", tmp_path / "m.onnx")
    assert "nowhere: there is no such folder" in refusal("train", tmp_path / "nowhere", *output)
    assert "no class folders" in refusal("train", photos / "ripe", *output)
    assert "ends in .onnx" in refusal("train", photos, "-o", tmp_path)
    assert "nothing can be written" in refusal("train", photos, "-o", model / "m.onnx")
    assert 'did you mean "handcrafted"' in refusal("train", photos, "--recipe", "handcraft", *output)
    assert "not an ONNX file" in refusal("evaluate", model.with_suffix(".html"), photos)
    assert "there is no such folder" in refusal("evaluate", model, tmp_path / "nowhere")
    assert "grades photos" in refusal("evaluate", model, tmp_path / "t.csv")


def test_an_export_that_differs_from_the_fit_is_never_written(refusal, photos, quick, tmp_path, monkeypatch):
    right = fitting.Fitted.outputs
    monkeypatch.setattr(
        fitting.Fitted, "outputs", lambda *given: {k: v[::-1] for k, v in right(*given).items()}
    )
    quick[-1].write_text("the old model")
    assert "nothing was written" in refusal("train", photos, *quick)
    assert quick[-1].read_text() == "the old model"
    assert {path.name for path in tmp_path.iterdir()} == {"new.onnx", "quick.toml"}


def test_a_full_disk_leaves_the_old_model_whole(refusal, photos, quick, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device", "new.onnx")

    monkeypatch.setattr("os.fsync", full)
    quick[-1].write_text("the old model")
    assert "No space left" in refusal("train", photos, *quick)
    assert quick[-1].read_text() == "the old model"
    assert {path.name for path in tmp_path.iterdir()} == {"new.onnx", "quick.toml"}
