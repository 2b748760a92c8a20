"""System packages, fetched from Debian archives on any workstation, with or without apt.

An archive is trusted as PyPI is: its index comes over HTTPS, and gives each file's SHA-256.
"""

import gzip
import lzma
import re
import tarfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from http.client import HTTPException
from pathlib import Path
from typing import IO, NamedTuple
from urllib.request import urlopen

from debian.arfile import ArError
from debian.deb822 import Deb822, PkgRelation
from debian.debfile import DebFile
from debian.debian_support import Version

from deploy.agent.store import chunks
from deploy.bundle.file import Source, describe
from deploy.transfer import when_whole
from edge.errors import FileError, RipelineError
from edge.progress import console, progress

DEBIAN = "https://deb.debian.org/debian"
RASPBERRY_PI = "https://archive.raspberrypi.com/debian"


class Archive(NamedTuple):
    url: str
    suite: str


def pi_archives(suite: str) -> list[Archive]:
    """Those that Raspberry Pi OS is built from."""
    security = Archive(f"{DEBIAN}-security", f"{suite}-security")
    return [Archive(RASPBERRY_PI, suite), Archive(DEBIAN, suite), security]


def fetch_debs(packages: Sequence[str], archives: Sequence[Archive], folder: Path) -> list[Path]:
    """The packages and all that they depend on. They are fetched once, so later bundles come out the same."""
    listed = folder / f"{'+'.join(packages)}.txt"
    if not listed.exists():
        console.print("Reading the package archives")
        needed = _Index(archives).closure(packages)
        names = [
            _download(each, folder).name for each in progress(needed, "Downloading packages", len(needed))
        ]
        with when_whole(listed) as partial:
            partial.write_text("\n".join(names))
    return [folder / name for name in listed.read_text().splitlines()]


def as_archive(debs: Iterable[Path]) -> tuple[dict[str, Source], set[str]]:
    """Bundle members that make an archive for the board's apt, and the names of its packages."""
    members: dict[str, Source] = {}
    entries = {}
    for deb in debs:
        try:
            with DebFile(deb) as opened:
                control = opened.debcontrol()
        except (ArError, OSError, EOFError, tarfile.TarError) as error:
            raise FileError(deb, "it is damaged, or not a Debian package; download it again") from error
        if control["Architecture"] not in ("arm64", "all"):
            raise FileError(deb, f"it is for {control['Architecture']}; the board needs the arm64 package")
        name, member = f"{control['Package']}_{control['Version'].replace(':', '.')}.deb", describe(deb)
        control.update({"Filename": f"./{name}", "Size": str(member.size), "SHA256": member.sha256})
        members[f"debs/{name}"], entries[name] = deb, control
    members["debs/Packages"] = "\n".join(str(entries[name]) for name in sorted(entries)).encode()
    return members, {control["Package"] for control in entries.values()}


class _Index:
    def __init__(self, archives: Sequence[Archive]) -> None:
        # Only the entries that are needed get parsed: Debian has over 60,000.
        self._entries: dict[str, list[str]] = defaultdict(list)
        self._providers: dict[str, list[str]] = defaultdict(list)
        for url, suite in archives:
            for entry in _read_index(f"{url}/dists/{suite}/main/binary-arm64").strip().split("\n\n"):
                name = entry.partition("\n")[0].removeprefix("Package: ")
                self._entries[name].append(f"Archive: {url}\n{entry}")
                if provides := re.search(r"\nProvides: (.*)", entry):
                    for virtual in provides[1].split(","):
                        self._providers[virtual.split()[0]].append(name)

    def closure(self, packages: Sequence[str]) -> list[Deb822]:
        """The newest of each. Which of them a board really lacks is left to its own apt."""
        chosen: dict[str, Deb822] = {}
        wanted = [[name] for name in packages]
        for alternatives in wanted:
            able = [name for each in alternatives for name in (each, *self._providers[each])]
            able = [name for name in able if name in self._entries]
            if not able:
                raise RipelineError(f"no archive has the package {alternatives[0]}; check --archive")
            if chosen.keys().isdisjoint(able):
                newest = max(map(Deb822, self._entries[able[0]]), key=lambda each: Version(each["Version"]))
                chosen[able[0]] = newest
                for field in filter(None, map(newest.get, ("Pre-Depends", "Depends"))):
                    wanted += [
                        [each["name"] for each in group] for group in PkgRelation.parse_relations(field)
                    ]
        return list(chosen.values())


def _read_index(url: str) -> str:
    """Some archives offer only one of the two forms."""
    with suppress(FileError), _fetching(f"{url}/Packages.xz") as response:
        return lzma.decompress(response.read()).decode()
    with _fetching(f"{url}/Packages.gz") as response:
        return gzip.decompress(response.read()).decode()


def _download(package: Deb822, folder: Path) -> Path:
    path, url = folder / Path(package["Filename"]).name, f"{package['Archive']}/{package['Filename']}"
    if not path.exists():
        with when_whole(path) as partial:
            with _fetching(url) as response, partial.open("wb") as file:
                file.writelines(chunks(response))
            if describe(partial).sha256 != package["SHA256"]:
                raise FileError(url, "it does not match the archive's checksum; try again later")
    return path


@contextmanager
def _fetching(url: str) -> Iterator[IO[bytes]]:
    try:
        with urlopen(url, timeout=60) as response:
            yield response
    except (OSError, HTTPException, ValueError, EOFError, lzma.LZMAError) as error:
        cause = getattr(error, "reason", error)
        raise FileError(url, f"it cannot be fetched ({cause}); connect, or give --debs FOLDER") from error
