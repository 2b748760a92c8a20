"""Keeping a copy of one board's records. Nothing that has been pulled is ever lost to a later pull."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from itertools import count
from pathlib import Path, PureWindowsPath

from deploy.agent.records import block_sums, stamp
from deploy.fleet.visit import Visit
from deploy.transfer import when_whole
from edge.errors import RipelineError
from edge.lots.lineage import lacks_rows_of
from edge.page.pin import PIN_FILE
from edge.records.database import FILE_NAME

SECRETS = [PIN_FILE, "page.key"]  # these stay on the board


def pull(visit: Visit, destination: Path) -> str:
    folder, note = destination / visit.host.folder, ""
    destination.mkdir(parents=True, exist_ok=True)
    visit.step("fetching records")
    with tempfile.TemporaryDirectory(prefix=".pull-", dir=destination) as scratch:
        fresh = _fetch_databases(visit, folder, Path(scratch))
        ours, theirs = folder / FILE_NAME, Path(scratch) / FILE_NAME
        if ours.exists() and theirs.exists() and lacks_rows_of(theirs, ours):
            # New records number their fruit from 1 again, so the old photos must make way too.
            note = f"; its records lack fruit that were pulled before, which are in {_set_aside(folder)}"
        fruit = _fruit_in(theirs) - _fruit_in(ours) if theirs.exists() else 0
        folder.mkdir(exist_ok=True)
        for database in reversed(fresh):
            copy = folder / database.name
            if copy != ours and copy.exists() and lacks_rows_of(database, copy):
                note += f"; the earlier {copy.name} differs, and is kept as {_set_aside(copy).name}"
            for stale in ("-wal", "-shm"):
                Path(f"{copy}{stale}").unlink(missing_ok=True)
            database.replace(copy)
    return f"{fruit} new fruit and {_fetch_photos(visit, folder)} new photos in {folder}{note}"


def _fetch_databases(visit: Visit, folder: Path, scratch: Path) -> list[Path]:
    """Each is the last pull's copy with the changed blocks written over it."""
    have = {old.name: block_sums(Path(shutil.copy(old, scratch))) for old in folder.glob("*.sqlite")}
    fresh: list[Path] = []
    for message in visit.link.stream("send_databases", have=have):
        if "database" in message:
            fresh.append(_inside(scratch, message["database"]))
            with fresh[-1].open("ab") as file:
                file.truncate(message["size"])
        else:
            with fresh[-1].open("r+b") as file:
                file.seek(message["offset"])
                file.writelines(visit.counted(visit.link.wire.content(message["size"])))
    return fresh


def _fetch_photos(visit: Visit, folder: Path) -> int:
    """Calibration and any other files come too."""
    wanted = {
        name: size
        for message in visit.link.stream("list_files", secrets=SECRETS)
        for name, (size, changed) in message["files"].items()
        if not _inside(folder, name).exists() or stamp(folder / name) != [size, changed]
    }
    visit.step("fetching photos", visit.moved + sum(wanted.values()))
    photos = 0
    for message in visit.link.stream("send_files", names=list(wanted)):
        path = _inside(folder, message["file"])
        photos += path.suffix in (".jpg", ".png") and not path.exists()
        with when_whole(path) as partial:
            with partial.open("wb") as file:
                file.writelines(visit.counted(visit.link.wire.content(message["size"])))
            os.utime(partial, (message["time"], message["time"]))
    return photos


def _inside(folder: Path, name: str) -> Path:
    """A board that stands in a field is not trusted to choose where a workstation writes."""
    path = PureWindowsPath(name)  # which knows both kinds of slash
    if path.anchor or ".." in path.parts:
        raise RipelineError(f'it sent a file named "{name}", which is outside its records; reflash it')
    return folder / name


def _fruit_in(database: Path) -> int:
    if not database.exists():
        return 0
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute("SELECT count(*) FROM fruit").fetchone()[0]


def _set_aside(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.earlier-{number}") for number in count(1))
    return path.rename(next(name for name in names if not name.exists()))
