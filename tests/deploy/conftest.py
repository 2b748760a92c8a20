import hashlib
import json
import random
import shutil
from itertools import count

import pytest

from deploy.boards import BOARDS
from deploy.bundle import build, wheels
from deploy.bundle.build import build_bundle
from deploy.bundle.file import Bundle
from tests.deploy.samples import BELT, rebundle, wheel, zipped
from tests.deploy.scratch import STAND_INS, ScratchBoard
from tests.deploy.sshd import Sshd

AWKWARD = "it's a $dir"


@pytest.fixture(scope="package", autouse=True)
def offline(tmp_path_factory):
    """Every board is pinned to one made-up wheel, which lies in a scratch cache. No archive is known."""
    folder = tmp_path_factory.mktemp("offline")
    name, content = (
        "filler-1.0-py3-none-any.whl",
        wheel("filler", payload=random.Random(0).randbytes(500_000)),
    )
    (folder / "ripeline/wheels").mkdir(parents=True)
    (folder / "ripeline/wheels" / name).write_bytes(content)
    for board in BOARDS:
        (folder / f"{board}.sha256").write_text(f"{hashlib.sha256(content).hexdigest()}  {name}\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(wheels, "PINS", folder)
        patch.setattr(build, "pi_archives", lambda suite: [])
        patch.setattr("deploy.transfer.user_cache_path", lambda name: folder / name)
        patch.setenv("PIP_NO_INDEX", "1")
        yield folder


@pytest.fixture(scope="package")
def station_file(model, tmp_path_factory):
    """Writes a belt station beside the model, after any replacements."""
    folder, numbers = tmp_path_factory.mktemp("stations") / AWKWARD, count()
    folder.mkdir()
    shutil.copy(model, folder / "my model's $file.onnx")

    def write(*replacements, text=BELT):
        for old, new in replacements:
            text = text.replace(old, new, 1) if old else text + new
        path = folder / f"station-{next(numbers)}.toml"
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="package")
def bundle(offline, station_file, tmp_path_factory):
    path = tmp_path_factory.mktemp("bundle") / "belt.tar"
    build_bundle(station_file(), BOARDS["pi-bookworm"], path)
    return Bundle(path)


@pytest.fixture(scope="package")
def toy(bundle, tmp_path_factory):
    """Makes bundles around the stand-in station, whose model says how it behaves."""
    folder, numbers = tmp_path_factory.mktemp("toys"), count()
    station = (STAND_INS / "station.py").read_bytes()
    runtime = next(iter(bundle.manifest.under("wheels/ripeline-")))
    members = {
        runtime: zipped({"edge/__init__.py": "", "edge/__main__.py": station}),
        "self_test.py": station,
    }

    def make(model="works", more=(), **about):
        replaced = members | {"model.onnx": model.encode()} | dict(more)
        return rebundle(bundle, folder / f"{AWKWARD} {next(numbers)}.tar", replaced, **about)

    return make


@pytest.fixture(scope="package")
def sshd(tmp_path_factory):
    server = Sshd(tmp_path_factory.mktemp("sshd"))
    yield server
    server.close()


@pytest.fixture
def new_board(tmp_path):
    boards = []

    def make(name="board", kind="pi"):
        boards.append(ScratchBoard(tmp_path / f"{name} $HOME's", kind))
        return boards[-1]

    yield make
    for board in boards:
        board.power_off()


@pytest.fixture
def fleet(ripeline, sshd):
    """Runs push, rollback or pull through the loopback sshd, and returns each board's outcome."""

    def run(command, *words, **options):
        watch = [] if command == "pull" or "--watch" in words else ["--watch", 0]
        result = ripeline(command, *words, *watch, "-F", sshd.config, "--json", **options)
        outcomes = [json.loads(line) for line in result.stdout.splitlines() if line.startswith("{")]
        assert outcomes, result.output
        assert result.exit_code == (0 if all(outcome["ok"] for outcome in outcomes) else 1)
        return outcomes

    return run
