"""Rewrite the pinned lists from pyproject.toml. In a checkout, with uv: python -m deploy.bundle.repin"""

import subprocess
import tempfile
from pathlib import Path

from deploy.boards import BOARDS, Board
from deploy.bundle.file import describe
from deploy.bundle.wheels import PINS, download
from edge.settings import read_toml


def requirements(board: Board) -> list[str]:
    project = read_toml(Path(__file__).parents[2] / "pyproject.toml")["project"]
    return [*project["dependencies"], *project["optional-dependencies"]["display"], *board.limits]


def repin(board: Board) -> None:
    """uv resolves, because pip would judge conditional dependencies by this machine, not by the board."""
    command = ["uv", "pip", "compile", "-", "--no-header", "--no-annotate", "--only-binary=:all:"]
    command += ["--no-python-downloads", "--quiet"]
    command += [f"--python-version={board.python}", "--python-platform=aarch64-manylinux_2_35"]
    resolved = subprocess.check_output(command, input="\n".join(requirements(board)), text=True)
    with tempfile.TemporaryDirectory() as scratch:
        download(resolved.splitlines(), board, Path(scratch))
        lines = [f"{describe(wheel).sha256}  {wheel.name}\n" for wheel in sorted(Path(scratch).iterdir())]
    (PINS / f"{board.name}.sha256").write_text("".join(lines))


if __name__ == "__main__":
    for each in BOARDS.values():
        repin(each)
