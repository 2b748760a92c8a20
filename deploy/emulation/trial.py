"""Bundling a model, installing it as a board would, and comparing its grades there with those here."""

import json
import tarfile
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import tomli_w

from deploy.agent.machine import HOME, Machine
from deploy.agent.manifest import AGENT, MANIFEST, MODEL
from deploy.agent.releases import Releases
from deploy.boards import Board
from deploy.bundle.build import build_bundle
from deploy.bundle.file import Bundle
from deploy.emulation.guest import emulated_machine
from edge.errors import FileError
from edge.grading.files import grade_files
from edge.model.grader import Grader
from edge.progress import console, progress

_PHOTOS_AT_ONCE = 100
_STAGE = """\
import sys
from pathlib import Path
from deploy.agent.machine import Machine
from deploy.agent.manifest import Manifest
from deploy.agent.updates import Updater
Updater(Machine(Path.cwd())).stage(Manifest.parse(Path(sys.argv[1]).read_bytes()))
"""

Grades = dict[str, list[dict[str, Any]]]  # each photo's fruit, as `grade --json` gives them


@dataclass(frozen=True)
class Comparison:
    photos: int
    other_labels: list[str]  # the photos
    other_status: list[str]
    largest_gap: float  # between two probabilities

    def __str__(self) -> str:
        same_labels, same_status = (
            self.photos - len(each) for each in (self.other_labels, self.other_status)
        )
        return (
            f"same labels on {same_labels} of {self.photos} photos, same status on {same_status}, "
            f"probabilities within {self.largest_gap:.4f}"
        )


def grade_here(model: Path, photos: Sequence[Path]) -> Grades:
    grades = {}
    for graded in grade_files(Grader(model), photos):
        if graded.error:
            raise FileError(graded.file, graded.error)
        grades[str(graded.file.absolute())] = [fruit.as_json() for fruit in graded.fruits]
    return grades


def grade_emulated(model: Path, photos: Sequence[str], board: Board, cpu: str) -> tuple[Grades, int]:
    """Also returns the size of the bundle."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        station = {"mode": "handheld", "model": str(model.absolute()), "records": "records", "page": {}}
        (root / "station.toml").write_text(tomli_w.dumps(station), encoding="utf-8")
        build_bundle(root / "station.toml", board, root / "bundle.tar")
        machine = emulated_machine(board, cpu, root)
        console.print(f"Installing on {board.name}")
        _install(Bundle(root / "bundle.tar"), machine)

        home = machine.path(HOME)
        grade = [f"{home}/{AGENT}", "ripeline", "grade", f"{home}/next/{MODEL}", "--json"]
        batches = [photos[at : at + _PHOTOS_AT_ONCE] for at in range(0, len(photos), _PHOTOS_AT_ONCE)]
        lines = []
        for batch in progress(batches, f"Grading on {cpu}, in batches", len(batches)):
            lines += machine.run("python3", *grade, *batch, env={"RIPELINE_ROOT": scratch}).splitlines()
        grades = {each["file"]: each["fruits"] for each in map(json.loads, lines)}
        return grades, (root / "bundle.tar").stat().st_size


def compare(here: Grades, there: Grades) -> Comparison:
    def differing(key: str) -> list[str]:
        return [name for name in here if [f[key] for f in here[name]] != [f[key] for f in there[name]]]

    gaps = [
        abs(share - theirs["probabilities"][label])
        for name in here
        for ours, theirs in zip(here[name], there[name], strict=False)
        for label, share in ours.get("probabilities", {}).items()
    ]
    return Comparison(len(here), differing("label"), differing("status"), max(gaps, default=0))


def _install(bundle: Bundle, machine: Machine) -> None:
    """With the bundle's own agent. First pip, with no index, checks each wheel's tags and dependencies."""
    members = machine.root / "bundle"
    with tarfile.open(bundle.path) as tar:
        tar.extractall(members, filter="data")
    pip = Path(str(distribution("pip").locate_file("pip")))
    offline = ["--isolated", "install", "--dry-run", "--ignore-installed", "--no-index"]
    machine.run("python3", pip, *offline, "--target=unused", *sorted(members.glob("wheels/*")))
    for name, member in bundle.manifest.files.items():
        Releases(machine).store.add(name, member, bundle.content(name))
    machine.run("python3", "-c", _STAGE, members / MANIFEST, env={"PYTHONPATH": str(members / AGENT)})
