"""Naming boards: on the command line, or in a file with one on each line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from edge.errors import FileError, RipelineError

_HOST = re.compile(r"(?:(\w[\w.-]*)@)?(\w[\w.-]*|\[[\w:%]+\])(?::(\d{1,5}))?", re.ASCII)


@dataclass(frozen=True)
class Host:
    name: str
    user: str | None = None
    port: int | None = None

    @classmethod
    def parse(cls, text: str) -> "Host":
        found = _HOST.fullmatch(text)
        if not found or not 0 < int(found[3] or 22) < 1 << 16:
            raise RipelineError(f'"{text[:60]}" does not name a board; write [USER@]HOST[:PORT]')
        return cls(found[2].strip("[]"), found[1], int(found[3]) if found[3] else None)

    def __str__(self) -> str:
        return f"{self.name}:{self.port}" if self.port else self.name

    @property
    def folder(self) -> str:
        return re.sub(r"[:%]", "_", str(self).lower())


def read_hosts(named: Sequence[str], listed: Path | None) -> list[Host]:
    """A board that is named twice counts once."""
    hosts = [Host.parse(text) for text in named]
    lines = listed.read_text(encoding="utf-8-sig", errors="replace").splitlines() if listed else []
    for number, line in enumerate(lines, 1):
        if "\0" in line:
            raise FileError(str(listed), "it is not UTF-8 text; save it again as UTF-8")
        if text := line.partition("#")[0].strip():
            try:
                hosts.append(Host.parse(text))
            except RipelineError as error:
                raise FileError(str(listed), f"line {number}: {error}, one on each line") from error
    if not hosts:
        raise RipelineError("no board is named; give one as USER@HOST, or a list with --hosts FILE")
    return list({host.folder: host for host in hosts}.values())
