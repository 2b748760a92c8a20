"""A flashed card's first start. Every step may be repeated, so after a power cut it simply begins again."""

import json
import re
import tarfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from deploy.agent import system
from deploy.agent.machine import BOOT, HOME, RECORDS, Machine, ProgramError, flush
from deploy.agent.manifest import MANIFEST, Manifest
from deploy.agent.releases import HOTSPOT_MARK
from deploy.agent.service import WATCH_S
from deploy.agent.store import chunks
from deploy.agent.updates import Updater
from edge.errors import RipelineError
from edge.files import write_whole

FORMAT_VERSION = 1
FOLDER = "ripeline"  # on the boot partition, as are the next three
ORDERS = f"{FOLDER}/first-boot.json"
BUNDLE = f"{FOLDER}/bundle.tar"
LOG = "ripeline-first-boot.log"

Orders = dict[str, Any]


def first_boot(machine: Machine) -> int:
    """Returns the exit status. A step that fails does not stop the rest, and is tried at the next boot."""
    file = machine.path(f"{BOOT}/{ORDERS}")
    if not file.exists():
        return 0
    orders = json.loads(file.read_bytes())
    if orders.get("format", FORMAT_VERSION) > FORMAT_VERSION:
        _log(machine, "FAILED: a newer Ripeline flashed this card than made its bundle; bundle again")
        return 1
    steps: dict[str, Callable[[Machine, Orders], str | None]] = {
        "hostname": _set_hostname,
        "timezone": _set_timezone,
        "login": _make_login,
        "wifi": _set_wifi,
        "station": _install_station,
    }
    failed = False
    for name, step in steps.items():
        if orders.get(name):
            try:
                _log(machine, f"{name}: {step(machine, orders) or 'done'}")
            except (RipelineError, OSError) as error:
                _log(machine, f"{name}: FAILED: {error}")
                failed = True
    if failed:
        return 1
    flush(*(machine.path(each) for each in ("/etc", RECORDS) if machine.path(each).exists()))
    _log(machine, "finished")
    # Whoever holds the card can read this partition, and deleting a file leaves its bytes there.
    with file.open("r+b") as secrets:
        secrets.write(b"{}".ljust(file.stat().st_size))
    flush(file)
    file.unlink()
    return 0


def forget_bundle(machine: Machine) -> None:
    """Once a release is installed, no later boot may put the card's bundle in its place."""
    machine.path(f"{BOOT}/{BUNDLE}").unlink(missing_ok=True)


def _log(machine: Machine, line: str) -> None:
    log = machine.path(f"{BOOT}/{LOG}")
    with log.open("a", encoding="utf-8") as file:
        print(time.strftime("%Y-%m-%d %H:%M:%S"), line, file=file)
    flush(log)


def _put(machine: Machine, path: str, text: str, mode: int = 0o644) -> None:
    write_whole(machine.path(path), text.encode())
    machine.path(path).chmod(mode)
    flush(machine.path(path), machine.path(path).parent)


def _set_hostname(machine: Machine, orders: Orders) -> None:
    others = re.sub(r"(?m)^127\.0\.1\.1\s.*\n?", "", machine.path("/etc/hosts").read_text())
    _put(machine, "/etc/hosts", f"{others.rstrip()}\n127.0.1.1\t{orders['hostname']}\n")
    machine.run("hostnamectl", "set-hostname", orders["hostname"])
    with suppress(ProgramError):  # it announces NAME.local, where it is installed
        machine.run("systemctl", "try-restart", "--no-block", "avahi-daemon.service")


def _set_timezone(machine: Machine, orders: Orders) -> None:
    machine.run("timedatectl", "set-timezone", orders["timezone"])


def _make_login(machine: Machine, orders: Orders) -> str:
    user, keys, password_hash = (orders["login"][key] for key in ("user", "keys", "password_hash"))
    with suppress(ProgramError):  # the wizard that asks for a user at the screen
        machine.run("systemctl", "stop", "userconfig.service")
    machine.run("/usr/lib/userconf-pi/userconf", user, password_hash)
    if keys:
        folder = machine.account(user)[3] / ".ssh"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = folder / "authorized_keys"
        known = file.read_text().splitlines() if file.exists() else []
        _put(
            machine, str(file.relative_to(machine.root)), "\n".join([*dict.fromkeys(known + keys), ""]), 0o600
        )
        machine.hand_over(folder, user)
    if not password_hash:
        _put(machine, "/etc/ssh/sshd_config.d/ripeline.conf", "PasswordAuthentication no\n")
        _put(machine, "/etc/sudoers.d/ripeline-login", f"{user} ALL=(ALL) NOPASSWD: ALL\n", 0o440)
    machine.run("systemctl", "enable", "--now", "ssh.service")
    host_key = machine.run("ssh-keygen", "-l", "-f", machine.path("/etc/ssh/ssh_host_ed25519_key.pub"))
    return f"{user}; the host key is {host_key.split()[1]}"


def _set_wifi(machine: Machine, orders: Orders) -> None:
    wifi = orders["wifi"]
    _put(machine, "/etc/NetworkManager/system-connections/ripeline.nmconnection", wifi["profile"], 0o600)
    if wifi["hotspot"]:
        _put(machine, HOTSPOT_MARK, "The page is served on the hotspot while this file exists.\n")
    else:
        machine.path(HOTSPOT_MARK).unlink(missing_ok=True)
    machine.run("raspi-config", "nonint", "do_wifi_country", wifi["country"])  # the radio is off until then
    machine.run("nmcli", "connection", "reload")


def _install_station(machine: Machine, orders: Orders) -> str:
    bundle = machine.path(f"{BOOT}/{BUNDLE}")
    if not bundle.exists():
        return "installed already"
    machine.path(HOME).mkdir(parents=True, exist_ok=True)
    with (updater := Updater(machine)).alone():
        outcome = _start(updater, _take_in(updater, bundle), orders["station"])
    forget_bundle(machine)
    return outcome


def _take_in(updater: Updater, bundle: Path) -> Manifest:
    machine = updater.machine
    try:
        with tarfile.open(bundle, "r:") as tar:

            def content(name: str) -> Any:
                return tar.extractfile(name)

            manifest = Manifest.parse(content(MANIFEST).read())
            system.check_board(machine, manifest)
            files = {name: content(name).read().decode() for name in manifest.under("system/")}
            system.prepare(machine, manifest, files)
            for name in updater.wanted(manifest):
                updater.releases.store.add(name, manifest.files[name], chunks(content(name)))
    except (tarfile.TarError, KeyError, UnicodeDecodeError) as error:
        raise RipelineError(f"{bundle.name} is damaged; flash the card again") from error
    return manifest


def _start(updater: Updater, manifest: Manifest, orders: Orders) -> str:
    machine = updater.machine
    for name, text in orders["records"].items():
        _put(machine, f"{RECORDS}/{name}", text, 0o600)
    release = updater.stage(manifest)
    system.install_packages(machine, manifest, updater.releases.store, may_remove=True)
    system.hand_over(machine)
    try:
        updater.activate(release, orders.get("watch_s", WATCH_S))
    except RipelineError as error:  # most often the camera is not plugged in yet
        return f"release {release.id} is installed, but {error}"
    return f"release {release.id} is running"
