"""Answering a workstation. Each public method is a request that it may make."""

import errno
from contextlib import ExitStack, suppress
from typing import Any

from deploy.agent import first_boot, records, system
from deploy.agent.machine import RECORDS, Machine
from deploy.agent.manifest import Manifest
from deploy.agent.updates import Updater
from deploy.agent.wire import Wire
from edge.errors import RipelineError


class Session:
    def __init__(self, machine: Machine, wire: Wire) -> None:
        self._machine, self._wire, self._updater = machine, wire, Updater(machine)
        self._held = ExitStack()

    def serve(self) -> None:
        """A request that has begun is finished, even if the connection drops meanwhile."""
        with self._held, suppress(EOFError, BrokenPipeError):
            while True:
                self._wire.send(self._answer(self._wire.receive()))

    def _answer(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            return {"result": getattr(self, request.pop("do"))(**request)}
        except RipelineError as error:
            return {"error": str(error)}
        except OSError as error:
            if error.errno == errno.ENOSPC:
                self._updater.prune()
                return {"error": "its disk is full; pull its records, then delete old photos"}
            return {"error": f"{error.filename or 'the board'}: {error.strerror}"}

    def status(self) -> dict[str, Any]:
        return self._updater.status()

    def offer(self, manifest: str, setup: bool) -> list[str]:
        self._manifest = Manifest.parse(manifest)
        system.check_board(self._machine, self._manifest)
        if not setup:
            system.check_set_up(self._machine, self._manifest)
        self._held.enter_context(self._updater.alone())
        return self._updater.wanted(self._manifest)

    def take(self, name: str) -> None:
        member = self._manifest.files[name]
        content = self._wire.content(member.size)
        try:
            self._updater.releases.store.add(name, member, content)
        finally:
            for _ in content:  # or the rest would be taken for requests
                pass

    def stage(self) -> None:
        self._updater.stage(self._manifest)

    def activate(self, watch_s: float) -> bool:
        """Returns False if the board was running this release already."""
        current = self._updater.releases.linked("current")
        if current and current.id == self._updater.service.running() == self._manifest.id:
            return False
        self._updater.activate(self._updater.releases.named(self._manifest.id), watch_s)
        return True

    def roll_back(self, watch_s: float) -> None:
        with self._updater.alone():
            self._updater.roll_back(watch_s)

    def send_databases(self, have: dict[str, list[str]]) -> None:
        records.send_databases(self._machine.path(RECORDS), have, self._wire)

    def list_files(self, secrets: list[str]) -> None:
        records.list_files(self._machine.path(RECORDS), secrets, self._wire)

    def send_files(self, names: list[str]) -> None:
        records.send_files(self._machine.path(RECORDS), names, self._wire)

    # These two run as root.

    def prepare(self, manifest: str, files: dict[str, str]) -> None:
        self._manifest = Manifest.parse(manifest)
        system.check_board(self._machine, self._manifest)
        system.prepare(self._machine, self._manifest, files)

    def provision(self) -> bool:
        system.install_packages(self._machine, self._manifest, self._updater.releases.store)
        first_boot.forget_bundle(self._machine)
        return system.write_boot_lines(self._machine, self._manifest)
