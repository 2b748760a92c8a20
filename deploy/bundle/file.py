"""The bundle as a file: an uncompressed tar, with the manifest first."""

import io
import tarfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from deploy.agent.manifest import MANIFEST, Manifest, Member
from deploy.agent.store import chunks, sha256
from deploy.transfer import when_whole
from edge.errors import FileError, RipelineError

Source = bytes | Path


class Bundle:
    """Opening one checks every member, so that no board or card is given a damaged one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with tarfile.open(path, "r:") as tar:
                self._entries = {entry.name: entry for entry in tar}
            self.manifest = Manifest.parse(self.read(MANIFEST))
            for name, member in self.manifest.files.items():
                if sha256(self.content(name)) != member.sha256:
                    raise RipelineError(f"{name} in it is damaged; make or copy the bundle again")
        except OSError as error:
            raise FileError(path, f"{error.strerror}; give a file that `ripeline bundle` wrote") from error
        except (tarfile.TarError, KeyError, EOFError) as error:
            raise FileError(
                path, "it is cut short, or not a bundle; make one with `ripeline bundle`"
            ) from error
        except RipelineError as error:
            raise FileError(path, str(error)) from error

    def content(self, name: str) -> Iterator[bytes]:
        """Opens the file anew, so that several threads may read at once."""
        entry = self._entries[name]
        with self.path.open("rb") as file:
            file.seek(entry.offset_data)
            yield from chunks(file, entry.size)

    def read(self, name: str) -> bytes:
        return b"".join(self.content(name))


def write_bundle(path: Path, members: Mapping[str, Source], **about: Any) -> Manifest:
    """Entries have no time and no owner, and come in order of name."""
    manifest = Manifest(files={name: describe(source) for name, source in members.items()}, **about)
    with when_whole(path) as partial, tarfile.open(partial, "w", format=tarfile.PAX_FORMAT) as tar:
        for name, source in [(MANIFEST, manifest.text.encode()), *sorted(members.items())]:
            entry = tarfile.TarInfo(name)
            entry.size = _size(source)
            with _open(source) as file:
                tar.addfile(entry, file)
    return manifest


def describe(source: Source) -> Member:
    with _open(source) as file:
        return Member(sha256(chunks(file)), _size(source))


def _open(source: Source) -> IO[bytes]:
    return io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")


def _size(source: Source) -> int:
    return len(source) if isinstance(source, bytes) else source.stat().st_size
