"""Where a model is written, so that none is lost unless the user named it as the one to replace."""

import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from edge.files import check_not_among, check_output, is_same_file
from edge.model.similar import index_path

USUAL = Path("model.onnx")


@dataclass(frozen=True)
class Destination:
    path: Path
    keeps_what_is_there: bool = False

    @classmethod
    def of(cls, asked: Path | None, against: Path | None = None, finder: Path | None = None) -> "Destination":
        """The new model may prove the worse, so by default it does not take the place of `against`."""
        path = asked or USUAL
        if not asked and is_same_file(path, against):
            path = _unused(path, "new")
        check_output(path)
        is_input = is_same_file(path, against) or is_same_file(path, finder)
        return cls(path, path.exists() and (is_input or not asked))

    @property
    def checkpoint(self) -> Path:
        return self.path.with_suffix(".checkpoint")

    def check_spares(self, inputs: Sequence[Path | str | None]) -> None:
        check_spares([*_files(self.path), self.checkpoint], inputs)

    def make_way(self) -> Path | None:
        """Copy a model that is to be kept, with its report and index, and say where to."""
        if not self.keeps_what_is_there:
            return None
        kept = _unused(self.path, "old")
        for file, copy in zip(_files(self.path), _files(kept), strict=True):
            if file.exists():
                shutil.copy2(file, copy)
        return kept


def check_spares(outputs: Iterable[Path], inputs: Sequence[Path | str | None]) -> None:
    """Folders are passed over: none of a model's files has the suffix of a photo or a label."""
    files = [Path(each) for each in inputs if each and Path(each).is_file()]
    for output in outputs:
        check_not_among(output, files)


def _files(model: Path) -> list[Path]:
    return [model, model.with_suffix(".html"), index_path(model)]


def _unused(model: Path, word: str) -> Path:
    names = (model.with_stem(f"{model.stem}-{word}{f'-{n}' if n > 1 else ''}") for n in count(1))
    return next(name for name in names if not any(file.exists() for file in _files(name)))
