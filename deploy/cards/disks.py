"""Deciding whether a disk is a card that may be erased, and writing one. Linux only."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deploy.agent.store import chunks
from deploy.cards.image import write_verified
from edge.errors import FileError

_COLUMNS = "NAME,TYPE,SIZE,RM,RO,MODEL,SERIAL,PTUUID,FSTYPE,LABEL,MOUNTPOINT"
_SYSTEM_MOUNTS = ("/", "/boot", "/boot/efi", "/boot/firmware", "/home", "/usr", "/var", "[SWAP]")
_POOLED = ("LVM2_member", "crypto_LUKS", "linux_raid_member", "zfs_member", "swap")
_SYSFS = Path("/sys/block")


@dataclass(frozen=True)
class Disk:
    path: Path
    name: str
    size: int
    description: str
    identity: tuple[str | None, ...]


def find_card(path: Path, max_gb: float) -> Disk:
    disk = _ask_lsblk(path)
    parts = list(_with_children(disk))
    mounts = [part["mountpoint"] for part in parts if part["mountpoint"]]
    size = int(disk["size"])
    for wrong, cause in (
        (set(mounts) & set(_SYSTEM_MOUNTS), "this computer runs from it; find the card with `lsblk`"),
        (disk["type"] != "disk", "it is not a whole disk; name the card, such as /dev/sdb and not /dev/sdb1"),
        (not _is_removable(disk), "it is a fixed disk, not a card; find the card with `lsblk`"),
        (any(part["fstype"] in _POOLED for part in parts), "it holds swap, or pooled or encrypted volumes"),
        (mounts, f"it is mounted at {', '.join(mounts)}; unmount it first"),
        (not size, "there is no card in it; insert one"),
        (disk["ro"], "it is write-protected; slide the card's lock off"),
        (size > max_gb * 1e9, f"at {size / 1e9:.0f} GB it may be a drive; if it is a card, raise --max-gb"),
    ):
        if wrong:
            raise FileError(path, cause)
    labels = ", ".join(part["label"] for part in parts if part["label"])
    description = f"{disk['model'] or 'a card'}, {size / 1e9:.1f} GB" + (
        f", holding {labels}" if labels else ""
    )
    return Disk(path, disk["name"], size, description, (disk["serial"], disk["ptuuid"]))


def write_card(image: Path, card: Disk) -> None:
    size = image.stat().st_size
    if size > card.size:
        raise FileError(card.path, f"the image needs {size / 1e9:.1f} GB; use a larger card")
    if find_card(card.path, float("inf")) != card:
        raise FileError(card.path, "it is no longer the card that you confirmed; try again")
    try:
        # O_EXCL fails if anything has mounted it since, and keeps it from being mounted meanwhile.
        with (
            image.open("rb") as source,
            os.fdopen(os.open(card.path, os.O_RDWR | os.O_EXCL), "r+b") as target,
        ):
            write_verified(chunks(source), target, size, f"Writing {card.path}", card.path)
    except OSError as error:
        raise FileError(card.path, f"writing failed ({error.strerror}); insert it again and retry") from error


def _ask_lsblk(path: Path) -> dict[str, Any]:
    ways = "give a card such as /dev/sdb, a new .img file, or the bootfs folder of a card that Imager wrote"
    if not shutil.which("lsblk"):
        raise FileError(path, "cards are written on Linux only; give a new .img file, or a bootfs folder")
    done = subprocess.run(["lsblk", "--json", "--bytes", "-o", _COLUMNS, "--", path], capture_output=True)
    if done.returncode:
        raise FileError(path, f"there is no such disk; {ways}")
    return json.loads(done.stdout)["blockdevices"][0]


def _with_children(device: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield device
    for child in device.get("children", ()):
        yield from _with_children(child)


def _is_removable(disk: dict[str, Any]) -> bool:
    """A USB drive is not, though it can be unplugged. A built-in SD slot fails to say that it is."""
    kind = _SYSFS / disk["name"] / "device" / "type"
    return disk["rm"] is True or (kind.exists() and kind.read_text().strip() == "SD")
