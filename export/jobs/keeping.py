"""Where a model is written, so that none is lost unless the user named it as the one to replace."""

import shutil
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from edge.files import check_output
from edge.model.similar import index_path

USUAL = Path("model.onnx")


@dataclass(frozen=True)
class Destination:
    path: Path
    keeps_what_is_there: bool = False

    @classmethod
    def of(cls, asked: Path | None, against: Path | None = None) -> "Destination":
        """The new model may prove the worse, so by default it does not take the place of `against`."""
        path = asked or USUAL
        is_rival = against is not None and against.exists() and path.exists() and path.samefile(against)
        if is_rival and not asked:
            path = _unused(path, "new")
        check_output(path)
        return cls(path, path.exists() and (is_rival or not asked))

    def make_way(self) -> Path | None:
        """Copy a model that is to be kept, with its report and index, and say where to."""
        if not self.keeps_what_is_there:
            return None
        kept = _unused(self.path, "old")
        for file, copy in zip(_files(self.path), _files(kept), strict=True):
            if file.exists():
                shutil.copy2(file, copy)
        return kept


def _files(model: Path) -> list[Path]:
    return [model, model.with_suffix(".html"), index_path(model)]


def _unused(model: Path, word: str) -> Path:
    names = (model.with_stem(f"{model.stem}-{word}{f'-{n}' if n > 1 else ''}") for n in count(1))
    return next(name for name in names if not any(file.exists() for file in _files(name)))
