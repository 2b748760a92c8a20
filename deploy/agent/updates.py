"""Taking a board from one release to another. None of it needs root."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from deploy.agent import system
from deploy.agent.machine import Machine
from deploy.agent.manifest import Manifest
from deploy.agent.releases import Release, Releases, libraries_folder, library_wheels
from deploy.agent.service import Service
from edge.errors import RipelineError

RESERVE_BYTES = 50_000_000  # left free, for the station goes on recording meanwhile
WHEEL_SWELLING = 4  # how much larger wheels are once unpacked


class Updater:
    def __init__(self, machine: Machine) -> None:
        self.machine, self.releases, self.service = machine, Releases(machine), Service(machine)

    @contextmanager
    def alone(self) -> Iterator[None]:
        home = os.open(self.releases.home, os.O_RDONLY)
        try:
            try:
                fcntl.flock(home, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise RipelineError("another update is under way; try again in a minute") from None
            settled, current = self.releases.settled(), self.releases.linked("current")
            if settled and not (current and current.id == settled.id):
                self.releases.accept(settled)  # an update was cut off after the wiring changed
            yield
        finally:
            os.close(home)

    def status(self) -> dict[str, str | bool | None]:
        running = self.service.running()
        release = self.releases.named(running) if running else self.releases.settled()
        return {
            "running": running is not None,
            "release": release.id if release else None,
            "model": release.manifest.model_id if release else None,
        }

    def wanted(self, manifest: Manifest) -> list[str]:
        """The members that the board lacks, once it is sure to have room for them."""
        self.prune(manifest)
        skipped = manifest.under("system/")
        if not system.missing_packages(self.machine, manifest):
            skipped |= manifest.under("debs/")
        lacking = {
            name: member
            for name, member in manifest.files.items()
            if name not in skipped and not self.releases.store.holds(member)
        }
        needed = RESERVE_BYTES + 2 * sum(member.size for member in lacking.values())
        if not libraries_folder(self.machine, manifest).exists():
            needed += WHEEL_SWELLING * sum(member.size for member in library_wheels(manifest).values())
        if (free := shutil.disk_usage(self.releases.home).free) < needed:
            raise RipelineError(
                f"its disk is too full: {free / 1e6:.0f} MB free, and this update needs {needed / 1e6:.0f}; "
                "pull its records, then delete old photos"
            )
        return list(lacking)

    def stage(self, manifest: Manifest) -> Release:
        release = self.releases.unpack(manifest)
        try:
            release.self_test()
        except RipelineError:
            if not self.releases.repair(manifest):
                raise
            release.self_test()
        self.releases.propose(release)
        return release

    def activate(self, release: Release, watch_s: float) -> None:
        self.releases.propose(release)
        with release.on_trial():
            problem = self.service.restart(watch_s)
            if not problem:
                self.releases.accept(release)
        fallback = self.releases.settled()
        if problem and fallback and fallback.id != release.id:
            failed_too = self.service.restart(0)
            raise RipelineError(f"{problem}; went back" + (f", but {failed_too}" if failed_too else ""))
        if problem:
            self.releases.accept(release)
            raise RipelineError(f"{problem}; it keeps trying, as no earlier release fits this wiring")
        self.prune()

    def prune(self, wanted: Manifest | None = None) -> None:
        self.releases.prune(self.service.running(), wanted)

    def roll_back(self, watch_s: float) -> None:
        previous = self.releases.linked("current/replaced")
        if previous is None:
            raise RipelineError("it has no earlier release to go back to")
        if not previous.fits_wiring:
            raise RipelineError(
                "the earlier release is for other pins or polarity; "
                "if the wiring has been changed back, push its bundle with --setup"
            )
        self.activate(previous, watch_s)
