"""A board's Python under qemu-user. It all lives in the cache: nothing is installed on this machine."""

import platform
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from debian.debfile import DebFile

from deploy.agent.machine import STATE, Machine, last_line
from deploy.boards import Board
from deploy.bundle.debs import DEBIAN, Archive, fetch_debs
from deploy.transfer import cache
from edge.errors import RipelineError

_DEBIAN_ARCH = {"x86_64": "amd64", "aarch64": "arm64"}


def emulated_machine(board: Board, cpu: str, root: Path) -> Machine:
    """A scratch root whose python3 is a script that starts qemu, which an emulated program can run too."""
    if platform.system() != "Linux" or platform.machine() not in _DEBIAN_ARCH:
        raise RipelineError("qemu-user needs 64-bit Linux; on Windows, use WSL")
    # Bookworm's own qemu crashes on onnxruntime. Trixie's is linked statically, so it runs anywhere.
    qemu = _unpacked(["qemu-user"], "trixie", _DEBIAN_ARCH[platform.machine()], only="qemu-aarch64")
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


def _unpacked(packages: Sequence[str], suite: str, arch: str, only: str = "") -> Path:
    folder = cache(f"emulation/{suite}-{arch}-{packages[0]}")
    root, partial = folder / "root", folder / "partial"
    if not root.exists():
        for deb in fetch_debs(packages, [Archive(DEBIAN, suite)], arch, folder):
            with DebFile(deb) as opened:
                files = opened.data.tgz()
                files.extractall(partial, (each for each in files if each.name.endswith(only)), filter="tar")
        if not (partial / "lib").exists():
            (partial / "lib").symlink_to("usr/lib")
        partial.rename(root)
    return root


def _from_conda_forge(version: str) -> Path:
    """No Debian release has JetPack's Python."""
    python = cache("emulation") / f"python-{version}" / "bin" / f"python{version}"
    if not python.exists():
        if not shutil.which("micromamba"):
            raise RipelineError(f"an Arm Python {version} is fetched with micromamba; install that first")
        command = ["micromamba", "create", "--yes", "--quiet", "--platform=linux-aarch64"]
        command += [f"--prefix={python.parents[1]}", "--channel=conda-forge", f"python={version}"]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise RipelineError(f"micromamba could not fetch Python {version} ({last_line(done.stderr)})")
    return python
