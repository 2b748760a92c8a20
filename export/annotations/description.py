"""A YOLO set's data.yaml, under any name: its classes, and where its photos lie."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from edge.errors import FileError
from export.splits import SPLITS

SUFFIXES = (".yaml", ".yml")


@dataclass(frozen=True)
class Description:
    file: Path
    fields: dict[str, Any]  # every value stays text, so a class may be called "no"

    @property
    def names(self) -> dict[int, str]:
        names = self.fields.get("names", [])
        pairs = list(names.items() if isinstance(names, dict) else enumerate(names))
        if isinstance(names, str) or not all(
            str(n).isdecimal() and isinstance(name, str) for n, name in pairs
        ):
            raise FileError(self.file, "its `names` is not a list; write it as names: [unripe, ripe]")
        return dict(sorted((int(number), name) for number, name in pairs))

    @property
    def root(self) -> Path:
        """`path` may start from this file, from the trainer's folder above it, or be another computer's."""
        here, path = self.file.parent, self.fields.get("path")
        starts = (here, here.parent, here / "datasets", Path.cwd()) if isinstance(path, str) else ()
        roots = [_plain(start, str(path)) for start in starts]
        return next((root for root in roots if root.is_dir() and self._places(root)), here)

    @property
    def places(self) -> list[tuple[Path, str]]:
        """Each folder or list of photos that it names and that is there, with its split."""
        return self._places(self.root)

    def _places(self, root: Path) -> list[tuple[Path, str]]:
        places = []
        for split in SPLITS:
            entries = self.fields.get(split) or []
            for entry in map(str, [entries] if isinstance(entries, str) else entries):
                # Roboflow writes ../train for its own train/.
                meanings = (_plain(root, entry.removeprefix("../")), _plain(root, entry))
                places += [(place, split) for place in meanings if place.exists()][:1]
        return places


def _plain(start: Path, path: str) -> Path:
    return Path(os.path.normpath(start / path.replace("\\", "/")))


def read_description(file: Path) -> Description:
    try:
        fields = yaml.load(file.read_bytes(), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise FileError(file, f"it is not YAML ({' '.join(str(error).split())[:120]}); correct it") from error
    return Description(file, fields if isinstance(fields, dict) else {})


def description_in(folder: Path) -> Description | None:
    files = sorted(folder.glob("[!.]*.y*ml"), key=lambda file: (file.stem != "data", file))
    found = (each for each in map(read_description, files) if "names" in each.fields)
    first = next(found, None)
    if (
        first
        and first.file.stem != "data"
        and (rival := next((each for each in found if each.names != first.names), None))
    ):
        raise FileError(
            first.file, f"it and {rival.file.name} name the classes differently; give one as DATA"
        )
    return first
