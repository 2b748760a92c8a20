"""What a bundle holds and what it needs of a board."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

from edge.errors import RipelineError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
AGENT = "agent.pyz"
MODEL = "model.onnx"
STATION = "station.toml"
HOTSPOT_STATION = "station-hotspot.toml"  # the same, with the page on the hotspot
SELF_TEST = "self_test.py"


class Member(NamedTuple):
    sha256: str
    size: int


@dataclass(frozen=True)
class Manifest:
    board: str
    python: str
    version: str  # of Ripeline
    boot: list[str]  # lines of config.txt
    packages: list[str]  # that apt must have installed
    hotspot_port: int
    files: dict[str, Member]
    format: int = FORMAT_VERSION

    @classmethod
    def parse(cls, text: str | bytes) -> "Manifest":
        try:
            fields = json.loads(text)
            if fields["format"] > FORMAT_VERSION:
                raise RipelineError(f"it is in bundle format {fields['format']}; upgrade Ripeline")
            files = {name: Member(*member) for name, member in fields["files"].items()}
            if not {AGENT, MODEL, STATION} <= files.keys() or not all(map(_is_sound, files.items())):
                raise ValueError
            return cls(**fields | {"files": files})
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise RipelineError("its manifest is damaged; make the bundle again") from error

    @property
    def text(self) -> str:
        return json.dumps(asdict(self), indent=1, sort_keys=True)

    @property
    def id(self) -> str:
        """The release's name, which changes with any byte of the bundle."""
        return digest(self.text)

    @property
    def model_id(self) -> str:
        return self.files[MODEL].sha256[:12]

    @property
    def is_pi(self) -> bool:
        return self.board.startswith("pi-")

    def under(self, folder: str) -> dict[str, Member]:
        return {name: member for name, member in self.files.items() if name.startswith(folder)}


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _is_sound(entry: tuple[str, Member]) -> bool:
    """Names and checksums become paths on the board."""
    path, member = PurePosixPath(entry[0]), entry[1]
    return not path.is_absolute() and ".." not in path.parts and member.sha256.isalnum()
