"""No command writes over what it reads, or over a user's own photos and labels."""

import shutil
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

RECIPE = 'size = 48\nfeatures = ["mean-lab"]\nclassifier = "naive-bayes"'
TABLE = "a,b,class\n" + "".join(f"{n % 7},{n % 5},{'xy'[n % 2]}\n" for n in range(20))
FILES = {
    "quick.toml": RECIPE,
    "comparison.winner.toml": RECIPE,
    "lab.html": TABLE,
    "mine/run.csv": TABLE,
    "earlier/run.csv": "name,value\nformat,1\n",
    "earlier/features-1.csv": TABLE,
    "labels/rounds.json": '{"images": [], "annotations": []}',
}


@pytest.fixture(autouse=True)
def project(photos, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(photos, "photos")
    shutil.copy(model, "model.onnx")
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


def contents():
    return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train photos -o photos/ripe/000.jpg", "ends in .onnx"),
        ("train mine/run.csv -o mine/run.csv", "ends in .onnx"),
        ("train photos --sensors lab.html -o lab.onnx", "would overwrite lab.html"),
        ("import model.onnx", "would overwrite model.onnx"),
        ("import model.onnx -o mine/../model.onnx", "would overwrite model.onnx"),
        ("compare photos --recipe comparison.winner.toml", "would overwrite comparison.winner.toml"),
        ("compare photos --report photos/ripe/000.jpg", "ends in .html"),
        ("compare photos --sensors lab.html --report lab.html", "would overwrite lab.html"),
        ("compare photos --sensors lab.html -o lab.onnx", "would overwrite lab.html"),
        ("compare photos -o comparison.onnx", "the winner's own report"),
        ("compare photos --csv mine", "holds other files"),
        ("compare earlier/features-1.csv --csv earlier", "would overwrite earlier/features-1.csv"),
        ("annotate mine -o photos", "holds other files"),
        ("annotate mine -o mine/rounds", "only read"),
        ("annotate mine photos -o labels", "rounds.json"),
        ("grade model.onnx photos --save photos/ripe", "not empty"),
        ("demo -o photos", "holds other files"),
        ("bundle quick.toml --board pi-trixie -o model.onnx", "ends in .tar"),
    ],
)
def test_an_output_that_would_cost_a_file_is_refused(refusal, command, cause, monkeypatch):
    monkeypatch.setitem(sys.modules, "export.finders.fitting", Mock())  # which needs PyTorch
    before = contents()
    assert cause in refusal(*command.split())
    assert contents() == before


def test_a_model_that_gives_its_finder_is_kept_when_it_is_written_over(ripeline, finding_model):
    shutil.copy(finding_model, "model.onnx")
    ripeline("train", "photos", "--recipe", "quick.toml", "--finder", "model.onnx", "-o", "model.onnx")
    assert Path("model-old.onnx").read_bytes() == finding_model.read_bytes()
