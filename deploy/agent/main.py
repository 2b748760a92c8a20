"""The agent's entry points: systemd's, the first boot's, a person's, and a workstation's over SSH."""

import os
import sys
from pathlib import Path

from deploy.agent.machine import STATE, Machine
from deploy.agent.releases import Release, Releases
from deploy.agent.service import STARTING


def main() -> None:
    machine = Machine(Path(os.environ.get("RIPELINE_ROOT", "/")))
    releases = Releases(machine)
    os.umask(0o022)
    match sys.argv[1:]:
        case ["serve"]:
            from deploy.agent.session import Session  # here, so that `safe` does not wait for it
            from deploy.agent.wire import GREETING, Wire

            sys.stdout.buffer.write(GREETING)
            sys.stdout.buffer.flush()
            Session(machine, Wire(sys.stdin.buffer, sys.stdout.buffer)).serve()
        case ["first-boot"]:
            from deploy.agent.first_boot import first_boot

            sys.exit(first_boot(machine))
        case ["start"] if release := releases.to_run():
            print(STARTING, flush=True)
            _become(release, "run", str(release.station))
        case ["safe"] if release := releases.settled():  # one on trial may be too broken to do it
            _become(release, "safe", str(release.station))
        case ["ripeline", *arguments] if release := releases.settled():
            _become(release, *arguments)
        case _:
            sys.exit("Error: no release is installed; push a bundle")


def _become(release: Release, *arguments: str) -> None:
    python = release.machine.program("python3")
    os.chdir(release.machine.path(STATE))  # lgpio makes a pipe where it runs
    os.execve(python, [python, "-m", "edge", *arguments], os.environ | release.environment)
