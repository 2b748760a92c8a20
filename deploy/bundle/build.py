"""Putting a bundle together."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from deploy import shipped
from deploy.agent.manifest import AGENT, SELF_TEST, Manifest, digest
from deploy.boards import Board
from deploy.bundle.debs import Archive, as_archive, fetch_debs, pi_archives
from deploy.bundle.file import Source, write_bundle
from deploy.bundle.station import boot_lines, check_deployable, hotspot_port, station_members, system_packages
from deploy.bundle.wheels import gather_wheels
from deploy.transfer import cache
from edge.errors import FileError
from edge.station.config import read_station

_SYSTEM_FILES = {
    "etc/systemd/system/ripeline.service": "ripeline.service",
    "etc/sysusers.d/ripeline.conf": "sysusers.conf",
    "etc/sudoers.d/ripeline": "sudoers",
    "usr/local/bin/ripeline": "ripeline.sh",
}
_SYSTEM_FILES_BY_KIND = {
    "pi": {
        "etc/polkit-1/rules.d/50-ripeline.rules": "power-off.rules",
        "etc/modules-load.d/ripeline.conf": "modules.conf",
    },
    "jetson": {  # its polkit is too old for .rules
        "etc/polkit-1/localauthority/50-local.d/ripeline.pkla": "power-off.pkla",
        "etc/udev/rules.d/99-ripeline.rules": "jetson-pins.rules",
    },
}
_NOT_IN_PI_OS_LITE = "python3-picamera2"


def build_bundle(
    station_file: Path,
    board: Board,
    output: Path,
    *,
    wheels: Path | None = None,
    own_wheels: Sequence[Path] = (),
    debs: Path | None = None,
    archives: Sequence[Archive] = (),
) -> Manifest:
    if output.suffix != ".tar":
        raise FileError(output, "a bundle's name ends in .tar; choose another")
    station = read_station(station_file)
    check_deployable(station, board)
    packages = system_packages(station, board)

    members = station_members(station) | _own_members(board)
    if debs:
        members |= _packages_in(debs, required=_NOT_IN_PI_OS_LITE in packages)
    elif _NOT_IN_PI_OS_LITE in packages:
        members |= _packages_from(archives or pi_archives(board.suite or ""))
    for wheel in gather_wheels(board, wheels or cache("wheels"), own_wheels):
        members[f"wheels/{wheel.name}"] = wheel
    return write_bundle(
        output,
        members,
        board=board.name,
        python=board.python,
        version=version("ripeline"),
        boot=boot_lines(station, board),
        packages=packages,
        hotspot_port=hotspot_port(station),
    )


def _own_members(board: Board) -> dict[str, Source]:
    name, runtime = shipped.runtime_wheel()
    system = _SYSTEM_FILES | _SYSTEM_FILES_BY_KIND[board.kind]
    return {
        f"wheels/{name}": runtime,
        AGENT: shipped.agent(),
        SELF_TEST: shipped.template(SELF_TEST).encode(),
        **{f"system/{path}": shipped.template(source).encode() for path, source in system.items()},
    }


def _packages_from(archives: Sequence[Archive]) -> dict[str, Source]:
    kept = cache(f"debs/{archives[0].suite}-{digest(repr(archives))}")
    # An installed rpicam-apps is tied to its libcamera, and must be able to move up with it.
    return as_archive(fetch_debs([_NOT_IN_PI_OS_LITE, "rpicam-apps-lite"], archives, kept))[0]


def _packages_in(folder: Path, required: bool) -> dict[str, Source]:
    members, names = as_archive(path for path in folder.glob("*.deb") if not path.name.startswith("."))
    if required and _NOT_IN_PI_OS_LITE not in names:
        raise FileError(folder, f"it holds no {_NOT_IN_PI_OS_LITE} package; add it, and all that it needs")
    return members
