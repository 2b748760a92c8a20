"""What a release needs of the operating system. Root is needed to change these things, not to check them."""

import tempfile
from contextlib import suppress
from pathlib import Path

from deploy.agent.levels import boot_lines, config_file, levels, read_config, with_block
from deploy.agent.machine import ACCOUNT, HOME, RECORDS, STATE, Machine, ProgramError, flush
from deploy.agent.manifest import Manifest, digest
from deploy.agent.service import UNIT
from deploy.agent.store import Store
from edge.errors import RipelineError
from edge.files import write_whole

_STAMP = "/etc/ripeline/system"
_MODES = {"sudoers.d": 0o440, "bin": 0o755}


def check_board(machine: Machine, manifest: Manifest) -> None:
    python = machine.path("/usr/bin/python3").resolve().name.removeprefix("python")
    mark, kind = ("rpi-issue", "Raspberry Pi") if manifest.is_pi else ("nv_tegra_release", "Jetson")
    if not machine.path(f"/etc/{mark}").exists():
        cause = f"this is not a {kind}"
    elif not machine.path("/usr/lib/aarch64-linux-gnu").exists():
        cause = "its system is not the 64-bit one"
    elif python != manifest.python:
        cause = f"it has Python {python}, not {manifest.python}"
    else:
        return
    raise RipelineError(f"the bundle is for {manifest.board}, but {cause}; bundle for the right --board")


def check_set_up(machine: Machine, manifest: Manifest) -> None:
    now = boot_lines(machine, manifest)
    if levels(now) != levels(manifest.boot):
        had, wants = (" ".join(sorted(levels(lines))) or "none" for lines in (now, manifest.boot))
        raise RipelineError(
            f"pins or polarity have changed: it boots with {had}, and the bundle needs {wants}; "
            "check the wiring, then push with --setup"
        )
    if now != manifest.boot:
        cause = "other boot settings"
    elif missing := missing_packages(machine, manifest):
        cause = ", ".join(missing)
    elif read_config(machine.path(_STAMP)) != _stamp(manifest):
        cause = "a newer service unit"
    else:
        return
    raise RipelineError(f"the bundle needs {cause}, which takes root; push with --setup")


def missing_packages(machine: Machine, manifest: Manifest) -> list[str]:
    def installed(package: str) -> bool:
        with suppress(ProgramError):
            return machine.run("dpkg-query", "-W", "-f=${db:Status-Status}", package) == "installed"
        return False

    return [package for package in manifest.packages if not installed(package)]


def prepare(machine: Machine, manifest: Manifest, files: dict[str, str]) -> None:
    """The account, its folders and permissions, and the unit. `files` are the members under system/."""
    for name, text in files.items():
        path = machine.path(name.removeprefix("system"))
        write_whole(path, text.encode())
        path.chmod(_MODES.get(path.parent.name, 0o644))
    machine.run("systemd-sysusers", "ripeline.conf")
    machine.path(HOME).mkdir(parents=True, exist_ok=True)
    machine.path(RECORDS).mkdir(parents=True, exist_ok=True)
    hand_over(machine)
    machine.run("udevadm", "trigger", "--action=add", "--subsystem-match=gpio", "--subsystem-match=pwm")
    machine.run("systemctl", "daemon-reload")
    machine.run("systemctl", "enable", UNIT)
    write_whole(machine.path(_STAMP), _stamp(manifest).encode())


def hand_over(machine: Machine) -> None:
    for folder in (HOME, STATE):
        machine.hand_over(machine.path(folder), ACCOUNT)


def install_packages(machine: Machine, manifest: Manifest, store: Store, may_remove: bool = False) -> None:
    """apt sees the bundle's packages as its only archive, and takes those that the board lacks."""
    missing = missing_packages(machine, manifest)
    if not missing:
        return
    if not manifest.under("debs/"):
        raise RipelineError(f"it lacks {', '.join(missing)}; install that with apt, or bundle with --debs")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, member in manifest.under("debs/").items():
            (folder / Path(name).name).symlink_to(store.path(member))
        (folder / "lists" / "partial").mkdir(parents=True)
        (folder / "bundle.list").write_text(f"deb [trusted=yes] file:{folder} ./\n")
        options = [
            f"-oDir::Etc::SourceList={folder}/bundle.list",
            "-oDir::Etc::SourceParts=-",
            f"-oDir::State::Lists={folder}/lists",
            "-oDPkg::Lock::Timeout=300",
            "-oDPkg::Options::=--force-confold",
            "--no-install-recommends",
            "--yes",
        ]
        unattended = {"DEBIAN_FRONTEND": "noninteractive"}
        with suppress(ProgramError):  # finishes what it can of an install that was cut off; apt does the rest
            machine.run("dpkg", "--configure", "--pending", env=unattended)
        machine.run("apt-get", *options, "update")
        careful = [] if may_remove else ["--no-remove"]
        machine.run("apt-get", *options, *careful, "--fix-broken", "install", *missing, env=unattended)


def write_boot_lines(machine: Machine, manifest: Manifest) -> bool:
    """Returns whether the board must restart before the station can use them."""
    before, file = boot_lines(machine, manifest), config_file(machine, manifest)
    if before != manifest.boot:
        write_whole(file, with_block(read_config(file), manifest.boot).encode("latin-1"))
        flush(file.parent)
    return bool(set(manifest.boot) - set(before) - levels(manifest.boot))


def _stamp(manifest: Manifest) -> str:
    return digest(repr(sorted(manifest.under("system/").items())))
