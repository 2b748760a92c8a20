"""The loop, around a detector that is scripted and so needs no PyTorch."""

import re
import shutil
from types import SimpleNamespace

import pytest

from edge.errors import FileError
from export.annotations.reading import Annotations
from export.annotations.writing import write_boxes
from export.finders.evaluation import evaluate_detector
from export.labelling.rounds import annotate
from export.recipe import recipe_path
from export.reports.rounds import print_outcome, write_rounds_report
from export.splits import WHOLE
from tests.export.finders.colour_detector import CLASSES, draw_piles


@pytest.fixture
def loop(tmp_path, detector):
    """Eight labelled photos, five that the detector is sure of, and three of fruit too small for it."""
    write_boxes(tmp_path / "seed", draw_piles(tmp_path / "drawn", 8, 0, "seed"), CLASSES, "yolo")
    draw_piles(tmp_path / "pool", 5, 1, "easy")
    draw_piles(tmp_path / "pool", 3, 2, "hard", diameter=27)
    scores, divisions = evaluate_detector(detector, tmp_path / "seed"), []

    def run(script=(0.5, 0.9, 0.9), **options):
        def fit(division, classes, plan, checkpoint):
            divisions.append(division)
            card = SimpleNamespace(scores={**scores, "map50": script[len(divisions) - 1]})
            return SimpleNamespace(card=card, content=detector.read_bytes())

        folders = tmp_path / "seed", [tmp_path / "pool"], tmp_path / "work"
        return annotate(*folders, recipe_path("detector"), fit, **{"accept": 0.7, **options})

    run.divisions = divisions
    return run


def stems(photos):
    return sorted(each.photo.stem for each in photos)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_sure_photos_are_learnt_and_the_rest_are_queued(loop, tmp_path, capsys):
    before = contents(tmp_path / "seed") | contents(tmp_path / "pool")
    outcome = loop()
    first, second = loop.divisions
    easy = [f"easy{number}" for number in range(5)]
    assert stems(each for each in second.training + second.late if each.by_machine) == easy
    assert first.held_out == second.held_out != []
    assert not any(each.by_machine for each in second.held_out)
    assert not set(stems(second.held_out)) & set(stems(second.training))

    queued = Annotations(outcome.review).read(WHOLE).photos
    assert [each.photo.name[:9] for each in queued] == ["0001-hard", "0002-hard", "0003-hard"]
    assert outcome.doubtful[0].doubt == max(each.doubt for each in outcome.doubtful)
    written = Annotations(outcome.labels).for_training().photos
    assert (len(written), stems(each for each in written if each.by_machine)) == (13, easy)
    assert contents(tmp_path / "seed") | contents(tmp_path / "pool") == before
    write_rounds_report(outcome)
    assert "1 (kept)" in outcome.workspace.report.read_text()
    print_outcome(outcome)
    assert "5 photos were accepted, and 3 are in doubt" in capsys.readouterr().out


def test_corrections_are_picked_up_and_never_overwritten(loop):
    review = loop().review
    edited, verified, _ = sorted(review.glob("*.xml"))
    box = "<bndbox><xmin>11</xmin><ymin>21</ymin><xmax>30</xmax><ymax>40</ymax></bndbox>"
    added = f"<object><name>Rotten</name>{box}</object></annotation>"
    edited.write_text(edited.read_text().replace("</annotation>", added))
    verified.write_text(verified.read_text().replace("<annotation>", '<annotation verified="yes">'))
    before = contents(review)

    outcome = loop(rounds=1)
    last = loop.divisions[-1]
    corrected = [each for each in last.training + last.late if "hard" in each.photo.name]
    assert [(each.by_machine, each.photo.parent.name) for each in corrected] == [(False, "pool")] * 2
    assert any(("Rotten", (10, 20, 30, 40), False, ()) in each.boxes for each in corrected)
    assert last.held_out == loop.divisions[0].held_out
    assert (outcome.workspace.ledger.kept.corrected, len(outcome.doubtful)) == (2, 1)
    assert contents(review) == before


def test_an_export_from_another_tool_is_picked_up_from_the_queue(loop):
    review = loop().review
    coco = review.with_name("review.coco.json").read_text()
    (review / "annotations").mkdir()
    (review / "annotations/instances_default.json").write_text(
        re.sub(r', "machine_labelled": true', "", coco)
    )
    assert loop(rounds=1).workspace.ledger.kept.corrected == 3


@pytest.mark.parametrize("prefix", ["?d=", "7c1e90ab-", "7c1e90ab__"])
def test_label_studio_may_rename_the_photos_and_leave_them_out(loop, prefix):
    review = loop().review
    (labels := review / "project-1/labels").mkdir(parents=True)
    (labels.parent / "classes.txt").write_text("Rotten\n")
    (labels / f"{prefix}{min(review.glob('*.xml')).stem}.txt").write_text("0 0.5 0.5 0.2 0.2\n")
    assert loop(rounds=1).workspace.ledger.kept.corrected == 1
    last = loop.divisions[-1]
    assert [each.names for each in last.training + last.late if "hard" in each.photo.name] == [["Rotten"]]


def test_an_export_that_cannot_be_read_is_named(loop, capsys):
    review = loop().review
    (review / "job-1").mkdir()
    (review / "job-1/annotations.xml").write_text("<annotations><version>1.1</version></annotations>")
    (review / "job-2.zip").write_bytes(b"PK")
    capsys.readouterr()
    loop()
    assert re.findall(r"review/(\S+): no corrections", capsys.readouterr().err) == ["job-1", "job-2.zip"]


def test_a_worse_round_is_not_kept_and_nothing_new_trains_nothing(loop):
    assert loop(script=(0.9, 0.6)).workspace.ledger.kept.number == 0
    assert len(loop().workspace.ledger.rounds) == len(loop.divisions) == 2


def test_test_photos_are_not_learnt_under_another_name(loop, tmp_path):
    tested = draw_piles(tmp_path / "drawn", 2, 7, "test")
    write_boxes(tmp_path / "test", tested, CLASSES, "coco")
    shutil.copy(tested[0].photo, tmp_path / "pool/renamed.png")
    outcome = loop(test=tmp_path / "test")
    assert "renamed" not in stems(each.boxed for each in outcome.accepted + outcome.doubtful)
    assert outcome.workspace.ledger.kept.test["photos"] == 2


def test_a_folder_of_other_files_is_left_alone(loop, tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/model.onnx").write_text("mine")
    with pytest.raises(FileError, match="holds other files"):
        loop()
