"""Each board's pinned wheels. A list has a SHA-256 and a file name on each line, as sha256sum prints them."""

import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from packaging.tags import compatible_tags, cpython_tags
from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from deploy.agent.machine import last_line
from deploy.boards import Board
from deploy.bundle.file import describe
from edge.errors import FileError, RipelineError
from edge.progress import console

PINS = Path(__file__).with_name("pins")
# pip takes each tag literally. 2.35 is the oldest glibc among the boards.
PLATFORMS = [*(f"manylinux_2_{minor}_aarch64" for minor in range(35, 16, -1)), "manylinux2014_aarch64"]


def pinned(board: Board) -> dict[str, str]:
    """The SHA-256 of each wheel, by file name."""
    lines = (PINS / f"{board.name}.sha256").read_text().splitlines()
    return {name: checksum for checksum, name in map(str.split, lines)}


def gather_wheels(board: Board, folder: Path, own: Sequence[Path] = ()) -> list[Path]:
    """The pinned wheels, downloaded into `folder` unless they are there, and the user's `own`."""
    replaced = {_package(wheel, board).removesuffix("-gpu") for wheel in own}
    pins = {name: pin for name, pin in pinned(board).items() if parse_wheel_filename(name)[0] not in replaced}

    def lacking() -> list[str]:
        return [n for n in pins if not (folder / n).is_file() or describe(folder / n).sha256 != pins[n]]

    if names := lacking():
        console.print(f"Downloading wheels for {board.name} ({len(names)})")
        wanted = ["{}=={}".format(*parse_wheel_filename(n)[:2]) + f" --hash=sha256:{pins[n]}" for n in names]
        download(wanted, board, folder)
        for name in lacking():
            raise FileError(folder / name, "pip did not fetch this wheel; put it there yourself")
    return [*(folder / name for name in pins), *own]


def download(requirements: Iterable[str], board: Board, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        listed = Path(scratch) / "requirements.txt"
        listed.write_text("\n".join(requirements))
        command = [sys.executable, "-m", "pip", "download", "--disable-pip-version-check", "--no-deps"]
        command += ["--only-binary=:all:", f"--python-version={board.python}", f"--dest={folder}"]
        command += [f"--requirement={listed}", *(f"--platform={tag}" for tag in PLATFORMS)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise RipelineError(
            f"pip could not fetch the wheels ({last_line(done.stderr).removeprefix('ERROR: ')}); "
            "connect to the internet once, or name a folder that holds them with --wheels"
        )


def _package(wheel: Path, board: Board) -> str:
    version, abi = tuple(map(int, board.python.split("."))), "cp" + board.python.replace(".", "")
    platforms = [*PLATFORMS, "linux_aarch64"]
    suited = {*cpython_tags(version, [abi], platforms), *compatible_tags(version, abi, platforms)}
    try:
        name, _, _, tags = parse_wheel_filename(wheel.name)
    except InvalidWheelFilename as error:
        raise FileError(
            wheel, "that is not a wheel's name; keep the name that it was published with"
        ) from error
    if not tags & suited:
        raise FileError(wheel, f"it is not for {board.name}; find the one for {abi} and aarch64")
    if not zipfile.is_zipfile(wheel):
        raise FileError(wheel, "it is missing or cut short; download it again")
    return name
