"""Sending a board's records. Nothing in their folder is changed, and the station may go on running."""

import hashlib
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from deploy.agent.wire import Wire
from edge.errors import FileError

BLOCK = 1 << 17
_SCRATCH = ("/var/tmp", "/dev/shm")  # the second is memory, for a board whose card is full


def block_sums(file: Path) -> list[str]:
    with file.open("rb") as opened:
        return [hashlib.sha256(block).hexdigest()[:24] for block in iter(lambda: opened.read(BLOCK), b"")]


def send_databases(folder: Path, have: dict[str, list[str]], wire: Wire) -> None:
    """Only the blocks that differ from the workstation's copy.

    In order of name: lots.sqlite comes first, so it names no fruit that records.sqlite lacks.
    """
    roomiest = max(_SCRATCH, key=lambda scratch: shutil.disk_usage(scratch).free)
    for database in sorted(folder.glob("*.sqlite")):
        with tempfile.TemporaryDirectory(dir=roomiest) as scratch:
            copy = Path(scratch) / database.name
            _snapshot(database, copy)
            theirs = set(enumerate(have.get(database.name, [])))
            wire.send({"database": database.name, "size": copy.stat().st_size})
            with copy.open("rb") as file:
                for index, checksum in enumerate(block_sums(copy)):
                    block = file.read(BLOCK)
                    if (index, checksum) not in theirs:
                        wire.send({"offset": index * BLOCK, "size": len(block)}, [block])


def list_files(folder: Path, secrets: list[str], wire: Wire) -> None:
    """All but the databases, a folder at a time, each with its size and time of change."""
    for parent, _, names in os.walk(folder):
        within, files = Path(parent).relative_to(folder), {}
        for name in names:
            is_database = not within.parts and ".sqlite" in name
            if not (is_database or name in secrets or name.startswith(".")):
                with suppress(FileNotFoundError):  # the station has just made room for newer photos
                    files[str(within / name)] = stamp(folder / within / name)
        wire.send({"files": files})


def send_files(folder: Path, names: list[str], wire: Wire) -> None:
    for name in names:
        with suppress(FileNotFoundError):
            (_, changed), content = stamp(folder / name), (folder / name).read_bytes()
            wire.send({"file": name, "size": len(content), "time": changed}, [content])


def stamp(file: Path) -> list[int]:
    status = file.stat()
    return [status.st_size, int(status.st_mtime)]


def _snapshot(database: Path, copy: Path) -> None:
    def back_up(options: str) -> None:
        source = sqlite3.connect(f"{database.as_uri()}?{options}", uri=True)
        with closing(source), closing(sqlite3.connect(copy)) as target:
            source.backup(target)

    log = Path(f"{database}-wal")
    try:
        try:
            back_up("mode=ro")
        except sqlite3.OperationalError:
            # On a full card SQLite cannot make the index that even a reader needs. With an empty log
            # it may do without, since no writer can start either.
            if log.exists() and log.stat().st_size:
                raise
            back_up("immutable=1")
    except sqlite3.Error as error:
        raise FileError(database.name, f"it cannot be read ({error}); restart the station") from error
