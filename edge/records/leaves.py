"""The rows of a damaged SQLite file, read leaf by leaf, so that a ruined page costs only its own rows.

SQLite gives up at the first bad page, and Python has no binding to its recovery. The layout is that of
https://www.sqlite.org/fileformat2.html.
"""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

from edge.records.schema import log_of

PAGE_BYTES = 4096  # SQLite's default, in which every release has written
_TABLE_LEAF = 13
_LOG_HEADER, _FRAME_HEADER = 32, 24
_REAL = 7
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}
_UNREADABLE = (ValueError, LookupError, struct.error)

Row = tuple[int, list[Any]]  # its rowid, and its columns


def rows_in(path: Path) -> Iterator[Row]:
    """Of every table, in no order. A column that is the rowid reads None."""
    with (path if path.exists() else Path(os.devnull)).open("rb") as file:
        pages = _Pages(file, log_of(path))
        for number in sorted(set(range(2, pages.count + 1)) - pages.free()):
            page = pages[number]
            if page[0] == _TABLE_LEAF:
                cells = min(_number(page, 3, 2), PAGE_BYTES // 4)
                for offset in struct.unpack_from(f">{cells}H", page, 8):
                    with suppress(*_UNREADABLE):
                        yield _row(pages, page, offset)


class _Pages:
    """The file's, with the committed ones of its log laid over them."""

    def __init__(self, file: BinaryIO, log_path: Path) -> None:
        self._file, self._newer = file, dict[int, bytes]()
        log, uncommitted = log_path.read_bytes() if log_path.exists() else b"", {}
        frame_bytes = _FRAME_HEADER + PAGE_BYTES
        for start in range(_LOG_HEADER, len(log) - frame_bytes + 1, frame_bytes):
            if log[start + 8 : start + 16] == log[16:24]:  # frames with another salt are left from earlier
                uncommitted[_number(log, start)] = log[start + _FRAME_HEADER : start + frame_bytes]
                if _number(log, start + 4):
                    self._newer |= uncommitted
        self.count = max([file.seek(0, os.SEEK_END) // PAGE_BYTES, *self._newer])

    def __getitem__(self, number: int) -> bytes:
        if not 0 < number <= self.count:
            raise IndexError(number)
        self._file.seek((number - 1) * PAGE_BYTES)
        return self._newer.get(number) or self._file.read(PAGE_BYTES).ljust(PAGE_BYTES, b"\0")

    def free(self) -> set[int]:
        """They may still hold rows that were deleted."""
        free: set[int] = set()
        with suppress(*_UNREADABLE):
            trunk = _number(self[1], 32) if self[1].startswith(b"SQLite format 3") else 0
            while trunk and trunk not in free:
                page = self[trunk]
                free |= {trunk, *struct.unpack_from(f">{_number(page, 4)}I", page, 8)}
                trunk = _number(page, 0)
        return free


def _row(pages: _Pages, page: bytes, offset: int) -> Row:
    size, offset = _varint(page, offset)
    rowid, offset = _varint(page, offset)
    if size > pages.count * PAGE_BYTES:
        raise ValueError(size)
    here = _on_its_leaf(size)
    record, following = page[offset : offset + here], _number(page, offset + here)
    while len(record) < size:
        if not any(overflow := pages[following]):
            raise ValueError(following)
        record, following = record + overflow[4 : 4 + size - len(record)], _number(overflow, 0)

    header_bytes, start = _varint(record, 0)
    return rowid, [
        _value(kind, record[header_bytes + first : header_bytes + last])
        for kind, first, last in _columns(record[start:header_bytes], size - header_bytes)
    ]


def _on_its_leaf(size: int) -> int:
    most, least = PAGE_BYTES - 35, (PAGE_BYTES - 12) * 32 // 255 - 23
    spilling = least + (size - least) % (PAGE_BYTES - 4)
    return size if size <= most else spilling if spilling <= most else least


@lru_cache(4096)
def _columns(header: bytes, body_bytes: int) -> list[tuple[int, int, int]]:
    """The serial type of each, and where it starts and ends in the record's body."""
    columns, offset, first = [], 0, 0
    while offset < len(header):
        kind, offset = _varint(header, offset)
        size = (kind - 12) // 2 if kind >= 12 else 8 if kind == _REAL else _INTEGER_BYTES.get(kind, 0)
        columns.append((kind, first, first + size))
        first += size
    if first != body_bytes or not columns:
        raise ValueError(header)
    return columns


def _value(kind: int, content: bytes) -> Any:
    if not content and kind < 12:
        return _CONSTANTS[kind]
    if kind >= 12:
        return content.decode() if kind % 2 else content
    return struct.unpack(">d", content)[0] if kind == _REAL else int.from_bytes(content, "big", signed=True)


def _varint(content: bytes, offset: int) -> tuple[int, int]:
    """And the offset after it. None in these files needs the ninth byte."""
    value = 0
    for end, byte in enumerate(content[offset : offset + 8], offset + 1):
        value = value << 7 | byte & 0x7F
        if byte < 0x80:
            return value, end
    raise ValueError(offset)


def _number(content: bytes, offset: int, size: int = 4) -> int:
    return int.from_bytes(content[offset : offset + size], "big")
