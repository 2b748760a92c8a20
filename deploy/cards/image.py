"""Disk images: unpacking one, finding its boot partition, and writing it so that it reads back the same."""

import hashlib
import lzma
import os
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from deploy.agent.store import CHUNK, chunks, sha256
from deploy.transfer import metered
from edge.errors import FileError

SECTOR = 512
_XZ = b"\xfd7zXZ\0"
_FAT_TYPES = (0x06, 0x0B, 0x0C, 0x0E)
_EMPTY = bytes(CHUNK)


def unpack(image: Path, copy: Path) -> int:
    """Returns where the boot partition begins. All of the image is checked before any card is touched."""
    with image.open("rb") as file, copy.open("w+b") as target:
        source = lzma.open(file) if file.peek(len(_XZ)).startswith(_XZ) else file  # noqa: SIM115
        try:
            start, end = _partitions(source.read(SECTOR), image)
            source.seek(0)
            write_verified(chunks(source), target, end, f"Unpacking {image.name}", copy, sparse=True)
        except (EOFError, lzma.LZMAError) as error:
            raise FileError(image, "it is cut short or damaged; download it again") from error
    if (size := copy.stat().st_size) < end:
        raise FileError(image, f"it is cut short, at {size:,} of {end:,} bytes; download it again")
    return start


def write_verified(
    content: Iterable[bytes], target: IO[bytes], size: int, doing: str, name: Path, sparse: bool = False
) -> None:
    """`sparse` leaves holes for runs of zeros, which only a new file may have."""
    written = hashlib.sha256()
    for chunk in _synced(metered(content, doing, size), target):
        written.update(chunk)
        if sparse and chunk == _EMPTY:
            target.seek(CHUNK, os.SEEK_CUR)
        else:
            target.write(chunk)
    size = target.truncate() if sparse else target.tell()
    forget_cached(target)
    target.seek(0)
    if sha256(metered(chunks(target, size), "Reading back", size)) != written.hexdigest():
        raise FileError(name, "it does not read back as written; it is worn or counterfeit, so use another")


def forget_cached(file: IO[bytes]) -> None:
    """So that what is read next comes from the card, and not from memory."""
    file.flush()
    os.fsync(file.fileno())
    if hasattr(os, "posix_fadvise"):
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _synced(content: Iterable[bytes], target: IO[bytes]) -> Iterator[bytes]:
    """Keeps the progress bar at the card's pace, not the cache's."""
    for number, chunk in enumerate(content, 1):
        yield chunk
        if number % 64 == 0:
            os.fsync(target.fileno())


def _partitions(first_sector: bytes, image: Path) -> tuple[int, int]:
    """Where the first begins and the last ends, in bytes."""
    if first_sector[510:] == b"\x55\xaa":
        table = list(struct.iter_unpack("<4xB3xII", first_sector[446:510]))
        if table[0][0] in _FAT_TYPES:
            return table[0][1] * SECTOR, max(start + count for _, start, count in table) * SECTOR
    raise FileError(image, "it is not a Raspberry Pi OS image; give the .img or .img.xz as downloaded")
