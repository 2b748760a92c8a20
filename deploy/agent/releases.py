"""The releases on a board, and which of them runs.

    store/                  members of bundles, by checksum
    libraries/ID/           one set of wheels, unpacked, shared by the releases that name it
    releases/ID/            runtime, model and station file; `replaced` links to the one before
    current -> releases/ID  has proved itself
    next -> releases/ID     has passed its self-test

Folders appear by rename once whole, and links change by rename, so a cut never leaves half a release.
"""

import fcntl
import re
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from deploy.agent.levels import fits_wiring
from deploy.agent.machine import HOME, STATE, Machine, ProgramError, flush
from deploy.agent.manifest import (
    AGENT,
    HOTSPOT_STATION,
    MANIFEST,
    SELF_TEST,
    STATION,
    Manifest,
    Member,
    digest,
)
from deploy.agent.store import Store
from edge.errors import RipelineError
from edge.files import write_whole

HOTSPOT_MARK = "/etc/ripeline/hotspot"
_RUNTIME_WHEEL = "wheels/ripeline-"

Files = Iterator[tuple[str, bytes]]


class Release:
    def __init__(self, machine: Machine, folder: Path) -> None:
        self.machine, self.folder, self.id = machine, folder, folder.name

    @cached_property
    def manifest(self) -> Manifest:
        return Manifest.parse((self.folder / MANIFEST).read_bytes())

    @property
    def station(self) -> Path:
        return self.folder / (HOTSPOT_STATION if self.machine.path(HOTSPOT_MARK).exists() else STATION)

    @property
    def libraries(self) -> Path:
        return libraries_folder(self.machine, self.manifest)

    @property
    def environment(self) -> dict[str, str]:
        return {
            # These come before the system's packages, which still supply picamera2 and lgpio.
            "PYTHONPATH": f"{self.folder / 'runtime'}:{self.libraries}",
            "PYTHONNOUSERSITE": "1",
            # So that the station finds the TensorRT engine which its self-test spent minutes building.
            "HOME": str(self.machine.path(STATE)),
        }

    @property
    def fits_wiring(self) -> bool:
        return fits_wiring(self.machine, self.manifest)

    def self_test(self) -> None:
        """In a process of its own, since a wheel that does not suit the processor crashes outright."""
        try:
            self.machine.run("python3", self.folder / SELF_TEST, self.station, env=self.environment)
        except ProgramError as error:
            cause = error.cause.replace(f"{self.folder}/", "")
            raise RipelineError(f"the self-test failed ({cause})") from error

    @contextmanager
    def on_trial(self) -> Iterator[None]:
        """A lock, and not a file, so that a trial ends with whatever ends this process."""
        with (self.folder / MANIFEST).open() as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    @property
    def is_on_trial(self) -> bool:
        with (self.folder / MANIFEST).open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False


class Releases:
    def __init__(self, machine: Machine) -> None:
        self.machine, self.home = machine, machine.path(HOME)
        self.store = Store(self.home / "store")

    def named(self, release_id: str) -> Release:
        return Release(self.machine, self.home / "releases" / release_id)

    def linked(self, link: str) -> Release | None:
        path = self.home / link
        return self.named(path.readlink().name) if path.is_dir() else None

    def settled(self) -> Release | None:
        """`current`, unless the board has been rewired for `next`: the old levels could hold a coil on."""
        current, upcoming = self.linked("current"), self.linked("next")
        if upcoming and upcoming.fits_wiring and not (current and current.fits_wiring):
            return upcoming
        return current

    def to_run(self) -> Release | None:
        upcoming = self.linked("next")
        return upcoming if upcoming and upcoming.is_on_trial else self.settled()

    def unpack(self, manifest: Manifest) -> Release:
        for folder, files in self._layout(manifest).items():
            if not folder.exists():
                with _appearing(folder) as partial:
                    for name, content in files:
                        (partial / name).parent.mkdir(parents=True, exist_ok=True)
                        (partial / name).write_bytes(content)
        return self.named(manifest.id)

    def repair(self, manifest: Manifest) -> bool:
        """Rewrite what a worn card has spoilt since it was unpacked. Returns whether there was any."""
        spoilt = False
        for folder, files in self._layout(manifest).items():
            for name, content in files:
                if not (folder / name).is_file() or (folder / name).read_bytes() != content:
                    write_whole(folder / name, content)
                    spoilt = True
        return spoilt

    def propose(self, release: Release) -> None:
        if not self.linked("current"):
            self._install_launcher(release)
        _link(self.home / "next", f"releases/{release.id}")

    def accept(self, release: Release) -> None:
        current = self.linked("current")
        if current and current.id != release.id:
            _link(release.folder / "replaced", f"../{current.id}")
        _link(self.home / "current", f"releases/{release.id}")
        self._install_launcher(release)
        (self.home / "next").unlink(missing_ok=True)

    def prune(self, running: str | None, wanted: Manifest | None = None) -> None:
        """Keep what runs, what `rollback` would go back to, and what has arrived of `wanted`."""
        found = self.settled(), self.linked("current/replaced"), self.named(running) if running else None
        kept = [each for each in found if each]
        manifests = [each.manifest for each in kept] + ([wanted] if wanted else [])
        names = {each.id for each in kept} | {each.libraries.name for each in kept}
        names |= {member.sha256 for manifest in manifests for member in manifest.files.values()}
        for kind in ("releases", "libraries", "store"):
            for path in sorted(self.home.glob(f"{kind}/*")):
                if path.name not in names:
                    _remove(path)

    def _layout(self, manifest: Manifest) -> dict[Path, Files]:
        def libraries() -> Files:
            for member in library_wheels(manifest).values():
                yield from _wheel_files(self.store.path(member))

        def own() -> Files:
            yield MANIFEST, manifest.text.encode()
            for name, member in manifest.files.items():
                if name.startswith(_RUNTIME_WHEEL):
                    yield from _wheel_files(self.store.path(member), into="runtime/")
                elif not name.startswith(("wheels/", "debs/", "system/")):
                    yield name, self.store.path(member).read_bytes()

        return {libraries_folder(self.machine, manifest): libraries(), self.named(manifest.id).folder: own()}

    def _install_launcher(self, release: Release) -> None:
        write_whole(self.home / AGENT, (release.folder / AGENT).read_bytes())
        flush(self.home)


def library_wheels(manifest: Manifest) -> dict[str, Member]:
    wheels = manifest.under("wheels/")
    return {name: wheels[name] for name in sorted(wheels) if not name.startswith(_RUNTIME_WHEEL)}


def libraries_folder(machine: Machine, manifest: Manifest) -> Path:
    checksums = "".join(member.sha256 for member in library_wheels(manifest).values())
    return machine.path(HOME) / "libraries" / digest(checksums)


def _wheel_files(wheel: Path, into: str = "") -> Files:
    """A wheel is a zip of importable files, so the board needs neither pip nor venv."""
    with zipfile.ZipFile(wheel) as archive:
        for name in archive.namelist():
            if not name.endswith("/"):
                yield into + re.sub(r"^[^/]+\.data/(purelib|platlib)/", "", name), archive.read(name)


@contextmanager
def _appearing(folder: Path) -> Iterator[Path]:
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    yield partial
    flush(*partial.rglob("*"), partial)
    partial.rename(folder)
    flush(folder.parent)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path if path.suffix else path.rename(path.with_suffix(".removed")))
    else:
        path.unlink()


def _link(link: Path, target: str) -> None:
    fresh = link.with_suffix(".fresh")
    fresh.unlink(missing_ok=True)
    fresh.symlink_to(target)
    fresh.replace(link)
    flush(link.parent)
