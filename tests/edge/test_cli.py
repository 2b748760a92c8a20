import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from edge.cli import main

COMMANDS = main.list_commands(None)
MANUAL = "".join(page.read_text() for page in (Path(__file__).parents[2] / "docs").glob("*.md"))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_an_example_and_is_in_the_manual(name, ripeline):
    assert f"ripeline {name}" in " ".join(ripeline(name, "--help").stdout.split("\n", 1)[1].split())
    assert f"ripeline {name}" in MANUAL


def loaded_by(*words):
    program = "import sys; from edge.cli import main; main(standalone_mode=False); print(*sys.modules)"
    output = subprocess.run(
        [sys.executable, "-c", program, *words], capture_output=True, text=True, check=True
    )
    return set(output.stdout.splitlines()[-1].split())


def test_help_loads_no_heavy_library():
    assert not loaded_by("--help") & {"numpy", "cv2", "onnxruntime", "pydantic", "rich"}


def test_grading_needs_only_the_base_install(model, photos):
    assert not loaded_by("grade", model, photos / "ripe" / "000.jpg") & {"jinja2", "sklearn", "onnx", "scipy"}


def test_a_missing_extra_says_how_to_install_it(refusal, photos, monkeypatch):
    monkeypatch.delitem(sys.modules, "export.jobs.train", raising=False)
    monkeypatch.delitem(sys.modules, "export.training.extractor", raising=False)
    monkeypatch.setitem(sys.modules, "spox", None)
    assert 'pip install ".[train]"' in refusal("train", photos)


def test_bench_times_each_stage_and_names_the_provider(model, ripeline, monkeypatch):
    monkeypatch.setattr("edge.grading.timing.SECONDS_A_STAGE", 0)
    timing = json.loads(ripeline("bench", model, "--json").stdout)
    assert list(timing["stages_ms"]) == ["find", "crop", "check picture", "model"]
    assert timing["provider"] in ripeline("bench", model).stdout


def test_output_in_a_code_page_that_lacks_a_letter_escapes_it(model, photos, tmp_path):
    shutil.copy(photos / "ripe" / "000.jpg", tmp_path / "熟.jpg")
    result = CliRunner(charset="cp1252").invoke(main, ["grade", str(model), str(tmp_path)])
    assert (result.exit_code, "\\u719f.jpg" in result.stdout) == (0, True)
