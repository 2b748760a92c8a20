"""The files that turn a stock boot partition into a station's. Whatever Imager put there is kept."""

import json
import re

import yaml

from deploy.agent import first_boot
from deploy.agent.first_boot import BUNDLE, FOLDER, ORDERS
from deploy.agent.levels import with_block
from deploy.agent.machine import BOOT
from deploy.agent.manifest import AGENT
from deploy.bundle.file import Bundle, Source
from deploy.cards.identity import Identity
from deploy.cards.partition import BootPartition
from deploy.shipped import template
from edge.errors import FileError, RipelineError

_UNIT = "ripeline-first-boot.service"
_CALL_HOOK = f'sh "$(dirname "$0")/{FOLDER}/hook.sh"'
# The initramfs looks for exactly this path, and corrects it to /boot/firmware.
_RUN_FIRSTRUN = (
    "systemd.run=/boot/firstrun.sh systemd.run_success_action=reboot systemd.unit=kernel-command-line.target"
)


def station_files(boot: BootPartition, bundle: Bundle, identity: Identity) -> dict[str, Source]:
    """In the order to write them: what sets the first boot going comes last."""
    cloud = _cloud_config(boot)
    _check_system(boot, bundle, has_cloud_init=cloud is not None)
    if identity.login is None and not _has_login(boot, cloud or {}):
        raise RipelineError("nobody could log in, as there is no default user; give --user and --ssh-key")
    orders = {"format": first_boot.FORMAT_VERSION, **identity.orders()}
    return {
        BUNDLE: bundle.path,
        f"{FOLDER}/{AGENT}": bundle.read(AGENT),
        f"{FOLDER}/{_UNIT}": template(_UNIT).encode(),
        f"{FOLDER}/hook.sh": template("hook.sh").encode(),
        ORDERS: json.dumps(orders, indent=1).encode(),
        "config.txt": with_block(boot.text("config.txt"), bundle.manifest.boot).encode("latin-1"),
        **(_through_firstrun(boot) if cloud is None else _through_cloud_init(cloud, identity)),
    }


def _check_system(boot: BootPartition, bundle: Bundle, has_cloud_init: bool) -> None:
    cmdline = boot.text("cmdline.txt").split()
    if not cmdline or boot.read("config.txt") is None:
        raise FileError(boot.name, "it has no Raspberry Pi OS boot files; give a stock image, or its bootfs")
    if boot.read("kernel7.img") is not None or boot.read("kernel7l.img") is not None:
        raise FileError(boot.name, "this is the 32-bit system, which has no onnxruntime; use the 64-bit one")
    # Each release asks in its own way for the root partition to be enlarged at first boot.
    if has_cloud_init or "resize" in cmdline:
        found = "pi-trixie"
    elif "init=/usr/lib/raspberrypi-sys-mods/firstboot" in cmdline:
        found = "pi-bookworm"
    else:
        return  # the board checks again
    if found != bundle.manifest.board:
        cause = f"it is {found[3:].title()}, but {bundle.path.name} is for {bundle.manifest.board}"
        raise FileError(boot.name, f"{cause}; bundle with --board {found}")


def _cloud_config(boot: BootPartition) -> dict | None:
    if (content := boot.read("user-data")) is None:
        return None
    try:
        return dict(yaml.safe_load(content) or {})
    except (yaml.YAMLError, ValueError, TypeError) as error:
        raise FileError(boot.name, "its user-data is not a cloud-init file; write the card again") from error


def _has_login(boot: BootPartition, cloud: dict) -> bool:
    named = cloud.get("user") or cloud.get("users") or boot.read("userconf.txt") or boot.read("userconf")
    return bool(named or "userconf" in boot.text("firstrun.sh") or boot.read(first_boot.LOG))


def _through_firstrun(boot: BootPartition) -> dict[str, Source]:
    lines = (boot.text("firstrun.sh") or template("firstrun.sh")).split("\n")
    if _CALL_HOOK not in lines:
        lines.insert(1, _CALL_HOOK)
    cmdline = boot.text("cmdline.txt").strip()
    if not re.search(r"systemd\.run=\S*firstrun\.sh", cmdline):
        cmdline += f" {_RUN_FIRSTRUN}"
    return {
        "firstrun.sh": "\n".join(lines).encode("latin-1"),
        "cmdline.txt": f"{cmdline}\n".encode("latin-1"),
    }


def _through_cloud_init(cloud: dict, identity: Identity) -> dict[str, Source]:
    """bootcmd runs at every boot, whereas runcmd would never run again after a power cut."""
    call = ["sh", f"{BOOT}/{FOLDER}/hook.sh", "--start"]
    cloud["bootcmd"] = [*(each for each in cloud.get("bootcmd") or () if each != call), call]
    if identity.hostname:  # or cloud-init would put the old name back in /etc/hosts at each boot
        cloud |= {"hostname": identity.hostname, "manage_etc_hosts": True}
    return {"user-data": f"#cloud-config\n{yaml.safe_dump(cloud, sort_keys=False)}".encode()}
