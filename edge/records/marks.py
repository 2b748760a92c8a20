"""The highest numbers given out so far, noted outside the database that holds them.

A database that has fallen behind its mark has lost something, and those numbers are never given out again.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FORMAT_VERSION = 1
# Hidden, so that whoever copies the databases back over a folder leaves its marks alone.
FRUIT_MARK, LOTS_MARK = ".last-fruit", ".last-lot"
_BYTES = 256  # always the same, so that it is overwritten in place, even on a full disk


@dataclass(frozen=True)
class Mark:
    path: Path

    @property
    def identity(self) -> str | None:
        """Of the records whose numbers these are."""
        return self._saved().get("identity")

    def numbers(self, identity: str) -> dict[str, int]:
        saved = self._saved()
        return saved["numbers"] if saved and saved["identity"] == identity else {}

    def note(self, identity: str, numbers: Mapping[str, int]) -> None:
        """Call it after the commit. It is not synced: a mark that lags behind raises no false alarm."""
        text = json.dumps({"format": FORMAT_VERSION, "identity": identity, "numbers": numbers})
        with suppress(OSError), self.path.open("r+b" if self.path.exists() else "wb") as file:
            file.write(text.ljust(_BYTES).encode())

    def _saved(self) -> dict[str, Any]:
        try:
            return json.loads(self.path.read_bytes())
        except (OSError, ValueError):
            return {}
