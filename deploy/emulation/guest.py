"""A board's Python under qemu-user. It all lives in the cache: nothing is installed on this machine."""

import platform
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from deploy.agent.machine import STATE, Machine, last_line
from deploy.boards import Board
from deploy.bundle.debs import DEBIAN
from deploy.transfer import cache
from edge.errors import RipelineError
from edge.progress import console

_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
_DEBIAN_ARCH = {"x86_64": "amd64", "aarch64": "arm64"}


def emulated_machine(board: Board, cpu: str, root: Path) -> Machine:
    """A scratch root whose python3 is a script that starts qemu, which an emulated program can run too."""
    if platform.system() != "Linux" or platform.machine() not in _DEBIAN_ARCH:
        raise RipelineError("qemu-user needs 64-bit Linux; on Windows, use WSL")
    # Bookworm's own qemu crashes on onnxruntime. Trixie's is linked statically, so it runs anywhere.
    qemu = _unpacked(["qemu-user"], "trixie", _DEBIAN_ARCH[platform.machine()])
    system = _unpacked(["python3", "libstdc++6"], board.suite or "bookworm", "arm64")
    python = system / "usr/bin/python3" if board.suite else _from_conda_forge(board.python)
    command = [qemu / "usr/bin/qemu-aarch64", "-cpu", cpu, "-L", system, python]

    machine = Machine(root)
    machine.path(STATE).mkdir(parents=True)
    script = machine.path("/usr/bin/python3")
    script.parent.mkdir(parents=True)
    script.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
    script.chmod(0o755)
    return machine


def _unpacked(packages: Sequence[str], suite: str, arch: str) -> Path:
    """apt is given a state folder of its own, in which no package is installed."""
    root = cache("emulation") / f"{suite}-{arch}"
    if root.exists():
        return root
    if not _KEYRING.exists():
        raise RipelineError("emulation needs Debian or Ubuntu, with the package debian-archive-keyring")
    console.print(f"Downloading {', '.join(packages)} for {suite}")
    with tempfile.TemporaryDirectory(dir=root.parent) as scratch:
        state = Path(scratch)
        for folder in ("lists/partial", "archives/partial", "root/usr/lib"):
            (state / folder).mkdir(parents=True)
        (state / "status").touch()
        (state / "sources.list").write_text(f"deb [signed-by={_KEYRING}] {DEBIAN} {suite} main\n")
        settings = {
            "APT::Architecture": arch,
            "APT::Architectures": arch,
            "Dir::Cache": state,
            "Dir::Etc::SourceList": state / "sources.list",
            "Dir::Etc::SourceParts": "-",
            "Dir::State::Lists": state / "lists",
            "Dir::State::status": state / "status",
        }
        apt = ["apt-get", "--yes", *(f"-o{name}={value}" for name, value in settings.items())]
        _run(*apt, "--error-on=any", "update")
        _run(*apt, "--download-only", "--no-install-recommends", "install", *packages)
        for deb in state.glob("archives/*.deb"):
            _run("dpkg-deb", "--extract", deb, state / "root")
        if not (state / "root/lib").exists():
            (state / "root/lib").symlink_to("usr/lib")
        return (state / "root").rename(root)


def _from_conda_forge(version: str) -> Path:
    """No Debian release has JetPack's Python."""
    prefix = cache("emulation") / f"python-{version}"
    python = prefix / "bin" / f"python{version}"
    if not python.exists():
        console.print(f"Downloading Python {version}")
        options = ["--yes", "--platform=linux-aarch64", "--channel=conda-forge", f"--prefix={prefix}"]
        _run("micromamba", "create", *options, f"python={version}")
    return python


def _run(program: str, *arguments: str | Path) -> None:
    if not shutil.which(program):
        raise RipelineError(f"emulating this board needs `{program}`; install it")
    done = subprocess.run([program, *arguments], capture_output=True, text=True)
    if done.returncode:
        raise RipelineError(f"`{program}` failed ({last_line(done.stderr)}); check the connection")
