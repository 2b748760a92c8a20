"""The one SQLite file that holds all the work on a pile. The rest of its folder is made from it."""

import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from edge.errors import FileError
from edge.vision.photos import is_clutter
from export.piles.contents import FruitView, PilePicture
from export.piles.decisions import Action

FORMAT_VERSION = 1
FILE_NAME = "labels.sqlite"

_TABLES = f"""
    BEGIN;
    CREATE TABLE identity AS SELECT lower(hex(randomblob(8))) AS id;
    CREATE TABLE picture (
        id INTEGER PRIMARY KEY,
        file BLOB NOT NULL,             -- as the file system spells it
        file_bytes INTEGER NOT NULL,
        width INTEGER NOT NULL,
        height INTEGER NOT NULL,
        plain INTEGER NOT NULL,
        seconds REAL,
        drift BLOB                      -- float32, as are all arrays here
    );
    CREATE TABLE video (file BLOB NOT NULL, file_bytes INTEGER NOT NULL);  -- read to its end
    CREATE TABLE view (
        id INTEGER PRIMARY KEY,
        picture INTEGER NOT NULL REFERENCES picture,
        points BLOB NOT NULL,
        origin TEXT NOT NULL,
        search INTEGER NOT NULL,
        suggested TEXT
    );
    CREATE TABLE looks (
        view INTEGER PRIMARY KEY REFERENCES view,
        measured_by TEXT NOT NULL,      -- features of any other graph are measured again
        colour BLOB NOT NULL,
        portrait BLOB NOT NULL,
        features BLOB NOT NULL
    );
    CREATE TABLE searched (search INTEGER NOT NULL, picture INTEGER NOT NULL REFERENCES picture);
    CREATE TABLE action (id INTEGER PRIMARY KEY, json TEXT NOT NULL, undone INTEGER NOT NULL DEFAULT 0);
    -- No other file in the folder is ever moved or deleted.
    CREATE TABLE filed (path BLOB PRIMARY KEY, picture INTEGER NOT NULL REFERENCES picture);
    PRAGMA user_version = {FORMAT_VERSION};
    COMMIT;
"""


class Store:
    """Any thread may call it. No second process can open it meanwhile."""

    def __init__(self, folder: Path) -> None:
        self._path, self._lock = folder / FILE_NAME, threading.RLock()
        if not self._path.exists() and not all(is_clutter(each.name) for each in folder.glob("*")):
            raise FileError(folder, "it holds other files; give -o a new folder, or that of earlier labels")
        folder.mkdir(parents=True, exist_ok=True)
        with self._explained():
            self._database = sqlite3.connect(self._path, timeout=0, check_same_thread=False)
            for setting in ("locking_mode = EXCLUSIVE", "journal_mode = WAL", "synchronous = FULL"):
                self._database.execute(f"PRAGMA {setting}")
            [(version,)] = self._rows("PRAGMA user_version")
            if version > FORMAT_VERSION:
                raise FileError(self._path, f"it is in a newer format ({version}); upgrade Ripeline")
            if not version:
                self._database.executescript(_TABLES)
        [(self.identity,)] = self._rows("SELECT id FROM identity")

    def close(self) -> None:
        with self._lock:
            self._database.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if "locked" in str(error):
                raise FileError(self._path, "another `ripeline label` has it open; end that one") from error
            raise FileError(self._path, f"{error}; check the disk, or restore a copy") from error

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explained(), self._database:
            yield self._database

    def _rows(self, statement: str, *values: object) -> list[Any]:
        with self._lock, self._explained():
            return self._database.execute(statement, values).fetchall()

    def pictures(self) -> list[PilePicture]:
        return [
            PilePicture(os.fsdecode(file), size, (width, height), bool(plain), seconds, _grid(drift), number)
            for number, file, size, width, height, plain, seconds, drift in self._rows(
                "SELECT * FROM picture"
            )
        ]

    def views(self, measured_by: str) -> list[FruitView]:
        rows = self._rows("SELECT view, colour FROM looks WHERE measured_by = ?", measured_by)
        colours = {view: _array(colour) for view, colour in rows}
        return [
            FruitView(
                _array(points).reshape(-1, 2), origin, search, name, picture, number, colours.get(number)
            )
            for number, picture, points, origin, search, name in self._rows("SELECT * FROM view")
        ]

    def features(self, views: Sequence[FruitView]) -> np.ndarray:
        query = "SELECT features FROM looks WHERE view = ?"
        with self._lock, self._explained():
            blobs = [self._database.execute(query, [view.id]).fetchone()[0] for view in views]
        return _array(b"".join(blobs)).reshape(len(views), -1)

    def portrait(self, view: int) -> bytes | None:
        return next((jpeg for (jpeg,) in self._rows("SELECT portrait FROM looks WHERE view = ?", view)), None)

    def add(
        self, found: Sequence[tuple[PilePicture, Sequence[FruitView]]], measured_by: str, search: int = 0
    ) -> None:
        """All or nothing. Whatever has no id is given one."""
        with self._writing() as database:

            def insert(table: str, *values: object) -> int:
                marks = ", ".join("?" * len(values))
                return database.execute(f"REPLACE INTO {table} VALUES ({marks})", values).lastrowid or 0

            for picture, views in found:
                file = os.fsencode(picture.file), picture.file_bytes
                moment = picture.seconds, None if picture.drift is None else _blob(picture.drift)
                picture.id = picture.id or insert(
                    "picture", None, *file, *picture.size_wh, picture.plain, *moment
                )
                if search:
                    insert("searched", search, picture.id)
                for view in views:
                    view.picture = picture.id
                    view.id = view.id or insert(
                        "view", None, picture.id, _blob(view.points), view.origin, view.search, view.suggested
                    )
                    if view.looks and view.colour is not None:
                        measured = _blob(view.colour), view.looks.portrait, _blob(view.looks.features)
                        insert("looks", view.id, measured_by, *measured)
                        view.looks = None

    def videos_read(self) -> set[tuple[str, int]]:
        return {(os.fsdecode(file), size) for file, size in self._rows("SELECT * FROM video")}

    def note_read(self, video: str, file_bytes: int) -> None:
        with self._writing() as database:
            database.execute("INSERT INTO video VALUES (?, ?)", (os.fsencode(video), file_bytes))

    def searched(self) -> set[tuple[int, int]]:
        """Each search with each picture that it has been through."""
        return set(self._rows("SELECT search, picture FROM searched"))

    def actions(self, undone: bool) -> list[Action]:
        rows = self._rows("SELECT json FROM action WHERE undone = ? ORDER BY id", undone)
        return [Action.model_validate_json(text) for (text,) in rows]

    def append(self, action: Action) -> None:
        """What was undone can then no longer be redone."""
        with self._writing() as database:
            database.execute("DELETE FROM action WHERE undone")
            text = action.model_dump_json(exclude_defaults=True)
            database.execute("INSERT INTO action (json) VALUES (?)", [text])

    def keep_actions(self, count: int) -> None:
        """Those after them are undone. Their ids count from 1 with no gap."""
        with self._writing() as database:
            database.execute("UPDATE action SET undone = id > ?1 WHERE undone != (id > ?1)", [count])

    def filed(self) -> dict[str, int]:
        """Each file that has been written, and the picture that it is from."""
        return {os.fsdecode(path): picture for path, picture in self._rows("SELECT * FROM filed")}

    def note_filed(self, added: Mapping[str, int], removed: Iterable[str]) -> None:
        with self._writing() as database:
            rows = ((os.fsencode(path), picture) for path, picture in added.items())
            database.executemany("REPLACE INTO filed VALUES (?, ?)", rows)
            database.executemany(
                "DELETE FROM filed WHERE path = ?", ([os.fsencode(each)] for each in removed)
            )


def _blob(array: np.ndarray) -> bytes:
    return array.astype("<f4").tobytes()


def _array(blob: bytes) -> np.ndarray:
    return np.frombuffer(blob, "<f4")


def _grid(blob: bytes | None) -> np.ndarray | None:
    if blob is None:
        return None
    side = round((len(blob) / 8) ** 0.5)
    return _array(blob).reshape(side, side, 2)
