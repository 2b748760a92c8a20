"""A picture of each recent fruit, within a budget. The oldest go first."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from queue import Full, Queue

import cv2
import numpy as np

from edge.records.database import CROPS_FOLDER, crop_path
from edge.records.settings import CropSettings
from edge.vision.crop import thumbnail
from edge.vision.encoding import as_jpeg

BLOCK_BYTES = 4096
LEAST_FREE_BYTES = 16_000_000  # what rows need, whatever the settings say
WAITING = 32  # behind a slow disk, further pictures are dropped


class CropStore:
    """Writes on a thread of its own, so that pictures never hold up rows."""

    def __init__(self, records: Path, settings: CropSettings) -> None:
        self._records, self._settings = records, settings
        self._used_bytes = 0
        self._oldest: Iterator[Path] = iter(())
        self._deleting = threading.Lock()
        self._waiting: Queue[tuple[int, np.ndarray] | None] = Queue(WAITING)
        self._thread = threading.Thread(target=self._work, name="crops", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def keep(self, fruit_id: int, rgb: np.ndarray) -> None:
        if self._settings.budget_mb and rgb.size:
            with suppress(Full):
                self._waiting.put_nowait((fruit_id, rgb))

    def make_room(self) -> bool:
        """Delete crops until the budget holds and the disk has its free space. True if any went."""
        deleted = False
        with self._deleting:
            while self._is_short() and (path := self._next_oldest()):
                with suppress(OSError):
                    self._used_bytes -= _on_disk(path.stat().st_size)
                    path.unlink()
                    deleted = True
                    path.parent.rmdir()  # once it is empty
                if path.exists():
                    break
        return deleted

    def flush(self) -> None:
        self._waiting.join()

    def close(self) -> None:
        self._waiting.put(None)
        self._thread.join()

    def _work(self) -> None:
        with suppress(OSError), self._deleting:
            self._used_bytes = sum(_on_disk(path.stat().st_size) for path in self._oldest_first())
        while waiting := self._waiting.get():
            with suppress(OSError, cv2.error):  # a crop is never worth stopping for
                self._write(*waiting)
            self._waiting.task_done()

    def _write(self, fruit_id: int, rgb: np.ndarray) -> None:
        jpeg = as_jpeg(thumbnail(rgb, self._settings.longest_px), 90)
        self._used_bytes += _on_disk(len(jpeg))
        self.make_room()
        if self._is_short():
            self._used_bytes -= _on_disk(len(jpeg))
            return
        path, partial = crop_path(self._records, fruit_id), self._records / CROPS_FOLDER / ".partial"
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(jpeg)  # not synced, which would compete with the rows
        partial.replace(path)

    def _is_short(self) -> bool:
        keep_free = max(self._settings.keep_free_mb * 1e6, LEAST_FREE_BYTES)
        over_budget = self._used_bytes > self._settings.budget_mb * 1e6
        return over_budget or shutil.disk_usage(self._records).free < keep_free

    def _next_oldest(self) -> Path | None:
        if (path := next(self._oldest, None)) is None:
            self._oldest = self._oldest_first()
            path = next(self._oldest, None)
        return path

    def _oldest_first(self) -> Iterator[Path]:
        for folder in _numbered((self._records / CROPS_FOLDER).glob("*")):
            yield from _numbered(folder.glob("*.jpg"))


def newest_crop(records: Path) -> int:
    """The number of the last fruit that has a picture, or 0."""
    folders = reversed(_numbered((records / CROPS_FOLDER).glob("*")))
    return next((int(crops[-1].stem) for each in folders if (crops := _numbered(each.glob("*.jpg")))), 0)


def _numbered(paths: Iterator[Path]) -> list[Path]:
    return sorted((path for path in paths if path.stem.isdecimal()), key=lambda path: int(path.stem))


def _on_disk(size: int) -> int:
    return -(-size // BLOCK_BYTES) * BLOCK_BYTES
