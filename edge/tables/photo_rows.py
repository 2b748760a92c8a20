"""Finding each photo's row in a table, by file name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from edge.errors import FileError
from edge.tables.table import Table
from edge.vision.photos import SUFFIXES

Key = tuple[str, ...]

_USUAL_HEADING = re.compile("file|photo|image|picture", re.IGNORECASE)


class PhotoRows:
    """A name may lack its suffix, be in another case, or have folders before it, as in `ripe\\001`."""

    def __init__(self, table: Table, photos: Sequence[Path]) -> None:
        self._table = table
        keys = {photo: _key(str(photo.absolute())) for photo in photos}
        stems = {key[-1] for key in keys.values()}
        named = {name: [_key(text) for text in table.texts(name)] for name in table.columns}

        def likelihood(name: str) -> tuple[bool, bool, bool, int]:
            """Photos are often numbered, and then any column of numbers names some of them."""
            matches = len(stems & {key[-1] for key in named[name]})
            suffixed = any(Path(text).suffix.lower() in SUFFIXES for text in table.texts(name))
            return matches > 0, suffixed, bool(_USUAL_HEADING.search(name)), matches

        self.column = max(named, key=likelihood)
        self._rows_by_stem: dict[str, list[tuple[int, Key]]] = {}
        for row, key in enumerate(named[self.column]):
            self._rows_by_stem.setdefault(key[-1], []).append((row, key))
        if not stems & self._rows_by_stem.keys():
            raise FileError(
                table.path, f"no column names {photos[0].name}; add one with each photo's file name"
            )
        self._best = {photo: self._best_rows(key) for photo, key in keys.items()}
        self._claims = Counter((row, depth) for rows, depth in self._best.values() for row in rows)
        self._deepest = dict(sorted(self._claims))

    def names(self, photo: Path) -> bool:
        """Whether any row may be this photo's."""
        rows, depth = self._best[photo]
        return bool(rows) and depth >= self._deepest[rows[0]]

    def row_of(self, photo: Path) -> int:
        rows, depth = self._best[photo]
        name, lines = self._table.path.name, self._table.lines
        if len(rows) > 1:
            raise FileError(
                photo, f"rows {lines[rows[0]]} and {lines[rows[1]]} of {name} both name it; keep one"
            )
        if not self.names(photo):
            raise FileError(photo, f"{name} has no row for this photo; add one, or move the photo away")
        if self._claims[rows[0], depth] > 1:
            raise FileError(
                photo,
                f"row {lines[rows[0]]} of {name} could mean this or another photo; "
                f"write the folder too, as in {photo.parent.name}/{photo.name}",
            )
        return rows[0]

    def _best_rows(self, key: Key) -> tuple[list[int], int]:
        """The rows whose names share the longest ending with a photo's path, and that length."""
        depths = {}
        for row, named in self._rows_by_stem.get(key[-1], ()):
            same = [a == b for a, b in zip(reversed(key), reversed(named), strict=False)]
            if all(same[:2]):  # the folders above the photo's own may be another computer's
                depths[row] = [*same, False].index(False)
        deepest = max(depths.values(), default=0)
        return [row for row, depth in depths.items() if depth == deepest], deepest


def _key(name: str) -> Key:
    path = PureWindowsPath(unicodedata.normalize("NFC", name).casefold())
    stem = path.stem if path.suffix in SUFFIXES else path.name
    return (*path.parts[:-1], stem.lstrip("0") if stem.isdigit() and int(stem) else stem)  # Excel drops zeros
