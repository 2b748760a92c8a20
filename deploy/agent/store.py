"""Bundle members, kept under their checksums so that none is sent twice."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from deploy.agent.manifest import Member
from edge.errors import RipelineError

CHUNK = 1 << 20


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, member: Member) -> Path:
        return self.folder / member.sha256

    def holds(self, member: Member) -> bool:
        """Reads it all, so a file that a power cut or a worn card has spoilt is sent again."""
        if not self.path(member).is_file():
            return False
        with self.path(member).open("rb") as file:
            return sha256(chunks(file)) == member.sha256

    def add(self, name: str, member: Member, content: Iterable[bytes]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with self.path(member).open("wb") as file:
            file.writelines(content)
        if not self.holds(member):
            raise RipelineError(f"{name} arrived damaged; make or copy the bundle again")


def chunks(file: IO[bytes], size: int | None = None) -> Iterator[bytes]:
    """The next `size` bytes, or all the rest."""
    while size != 0 and (chunk := file.read(CHUNK if size is None else min(CHUNK, size))):
        size = None if size is None else size - len(chunk)
        yield chunk
    if size:
        raise EOFError


def sha256(content: Iterable[bytes]) -> str:
    checksum = hashlib.sha256()
    for chunk in content:
        checksum.update(chunk)
    return checksum.hexdigest()
