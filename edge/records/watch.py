"""Noticing that a database has been taken from under its open connection, which would go on writing."""

from pathlib import Path

from edge.records.schema import log_of


class FileWatch:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._inodes, self._size = self._look()

    def is_gone(self) -> bool:
        """Deleted or replaced. The connection still has all of it."""
        return self._look()[0] != self._inodes

    def has_shrunk(self) -> bool:
        """Cut short, or overwritten with an older copy."""
        before, self._size = self._size, max(self._size, size := self._look()[1])
        return size < before

    def _look(self) -> tuple[tuple[int, int] | None, int]:
        try:
            database, log = self._path.stat(), log_of(self._path).stat()
        except FileNotFoundError:
            return None, 0
        return (database.st_ino, log.st_ino), database.st_size
