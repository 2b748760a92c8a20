"""The systems that a bundle can be made for."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Board:
    name: str
    kind: Literal["pi", "jetson"]
    python: str
    suite: str | None  # the Debian release beneath it
    limits: tuple[str, ...]  # what its pinned wheels must keep to, or add


# On a Pi, NumPy is the system's own release, because apt's picamera2 modules are compiled against it.
BOARDS = {
    board.name: board
    for board in (
        Board("pi-bookworm", "pi", "3.11", "bookworm", ("numpy==1.24.2",)),
        Board("pi-trixie", "pi", "3.13", "trixie", ("numpy==2.2.4",)),
        Board("jetson", "jetson", "3.10", None, ("numpy<2", "Jetson.GPIO")),
    )
}
