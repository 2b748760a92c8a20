"""A card's boot partition, whether it is mounted or still inside an image file."""

import os
import shutil
import subprocess
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from deploy.agent.machine import last_line
from deploy.bundle.file import Source
from deploy.cards.image import forget_cached
from edge.errors import FileError, RipelineError
from edge.files import write_whole
from edge.progress import progress


class BootPartition(ABC):
    name: Path  # for messages

    @abstractmethod
    def read(self, file: str) -> bytes | None: ...

    @abstractmethod
    def _write(self, file: str, content: bytes) -> None: ...

    def text(self, file: str) -> str:
        """Latin-1 takes any byte there and back."""
        return (self.read(file) or b"").decode("latin-1")

    def write_all(self, files: Mapping[str, Source]) -> None:
        for file, source in progress(files.items(), "Adding the station", len(files)):
            content = source if isinstance(source, bytes) else source.read_bytes()
            self._write(file, content)
            if self.read(file) != content:
                raise FileError(self.name, f"{file} does not read back as written; use another card")


class MountedPartition(BootPartition):
    def __init__(self, folder: Path) -> None:
        self.name = folder

    def read(self, file: str) -> bytes | None:
        return (self.name / file).read_bytes() if (self.name / file).is_file() else None

    def _write(self, file: str, content: bytes) -> None:
        try:
            write_whole(self.name / file, content)
            with (self.name / file).open("r+b") as written:
                forget_cached(written)
        except OSError as error:
            raise FileError(
                self.name, f"{file} cannot be written ({error.strerror}); check the card"
            ) from error


class ImagePartition(BootPartition):
    """Through mtools, which needs neither root nor a mount."""

    def __init__(self, image: Path, offset: int, name: Path) -> None:
        self._image, self._offset, self.name = image, offset, name

    @staticmethod
    def check_tools() -> None:
        if not shutil.which("mcopy"):
            raise RipelineError(
                "writing an image needs mtools; install that package, "
                "or write the card with Raspberry Pi Imager and give its bootfs folder to --to"
            )

    def read(self, file: str) -> bytes | None:
        done = self._run("mcopy", f"::/{file}", "-")
        return None if done.returncode else done.stdout

    def _write(self, file: str, content: bytes) -> None:
        for folder in PurePosixPath(file).parents[:-1]:
            self._run("mmd", "-Ds", f"::/{folder}")
        # From a file: given a pipe, mcopy reports no error when the partition fills up.
        with tempfile.NamedTemporaryFile(dir=self._image.parent) as source:
            Path(source.name).write_bytes(content)
            done = self._run("mcopy", "-o", Path(source.name).name, f"::/{file}")
        if done.returncode:
            cause = last_line(done.stderr.decode(errors="replace"))
            raise FileError(self.name, f"its boot partition cannot take {file} ({cause}); use a stock image")

    def _run(self, tool: str, *arguments: str) -> "subprocess.CompletedProcess[bytes]":
        # From the image's own folder, because mtools gives meaning to some characters in a path.
        return subprocess.run(
            [tool, "-i", f"{self._image.name}@@{self._offset}", *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd=self._image.parent,
            env=os.environ | {"MTOOLS_SKIP_CHECK": "1"},
        )
