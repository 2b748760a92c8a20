"""Sending a board's records. Nothing in their folder is changed, and the station may go on running."""

import hashlib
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


def send_files(folder: Path, have: dict[str, list[int]], secrets: list[str], wire: Wire) -> None:
    """All else that is new or changed. `have` gives each file's size and time of change."""
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        is_database = path.parent == folder and ".sqlite" in name
        if is_database or path.name in secrets or path.name.startswith(".") or not path.is_file():
            continue
        with suppress(FileNotFoundError):  # the station has just made room for newer photos
            status = path.stat()
            if have.get(name) != [status.st_size, int(status.st_mtime)]:
                content = path.read_bytes()
                wire.send({"file": name, "size": len(content), "time": int(status.st_mtime)}, [content])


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
