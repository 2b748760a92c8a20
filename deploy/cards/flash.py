"""Putting a station on an image file, a blank card, or a card that Raspberry Pi Imager has written."""

import errno
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from deploy.bundle.file import Bundle
from deploy.cards.contents import station_files
from deploy.cards.disks import Disk, find_card, write_card
from deploy.cards.identity import Identity
from deploy.cards.image import unpack
from deploy.cards.label import label
from deploy.cards.partition import BootPartition, ImagePartition, MountedPartition
from deploy.transfer import cache, when_whole
from edge.errors import FileError, RipelineError


def flash(
    bundle: Bundle,
    image: Path | None,
    target: Path,
    identity: Identity,
    confirm: Callable[[Disk | Path], None],
    max_gb: float,
) -> None:
    """`confirm` raises unless the user lets that card or file be erased."""
    if not bundle.manifest.is_pi:
        raise FileError(bundle.path, "a Jetson has no card to flash; set it up with `ripeline push --setup`")

    def add_station(boot: BootPartition) -> None:
        boot.write_all(station_files(boot, bundle, identity))

    def prepare(source: Path, copy: Path) -> None:
        ImagePartition.check_tools()
        try:
            add_station(ImagePartition(copy, unpack(source, copy), source))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
            raise FileError(copy.parent, "this disk has no room for the unpacked image; free some") from error

    if target.is_dir():
        if image:
            raise FileError(target, "a mounted card has its system already; leave out --image")
        add_station(MountedPartition(target))
    elif image is None:
        raise RipelineError(f"{target} is not a mounted card's bootfs folder; to write a system, add --image")
    elif target.suffix.lower() == ".img":
        if target.exists() and target.samefile(image):
            raise FileError(target, "that is the stock image itself; choose another name")
        if target.exists():
            confirm(target)
        with when_whole(target) as partial:
            partial.touch(0o600)  # it holds the Wi-Fi key and the PIN
            prepare(image, partial)
    else:
        card = find_card(target, max_gb)
        if not os.access(target, os.W_OK):
            raise FileError(target, "only root may write to it; run this again with sudo")
        confirm(card)
        with tempfile.TemporaryDirectory(dir=cache("images")) as scratch:
            prepare(image, Path(scratch) / "card.img")
            write_card(Path(scratch) / "card.img", card)


@contextmanager
def labelled(identity: Identity, port: int, folder: Path) -> Iterator[Path | None]:
    """With a hotspot, a label that is kept only if the card is. It never replaces another card's."""
    if identity.hotspot is None:
        yield None
        return
    names = (f"{identity.hostname or 'station'}-label{f'-{n}' if n > 1 else ''}.html" for n in count(1))
    path = next(folder / name for name in names if not (folder / name).exists())
    with when_whole(path) as partial:
        partial.touch(0o600)
        partial.write_text(label(identity.hotspot, port, identity.pin, identity.hostname), encoding="utf-8")
        if "SUDO_UID" in os.environ and os.geteuid() == 0:  # or whoever ran sudo could not print it
            os.chown(partial, int(os.environ["SUDO_UID"]), -1)
        yield path
