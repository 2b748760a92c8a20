"""Files that the package ships, and writing files whole."""

import os
from collections.abc import Iterable
from pathlib import Path
from unicodedata import category

from edge.errors import FileError, RipelineError

_PACKAGE = Path(__file__).parent
# A wheel carries models/ inside this package; a checkout has it alongside.
SHIPPED_MODELS = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"

LONGEST_CLASS_NAME = 60
_IN_NO_FOLDER_NAME = '/\\<>:"|?*' if os.name == "nt" else "/\\"


def write_whole(path: Path, content: bytes) -> None:
    """After a crash or a power cut, `path` holds either what it held before or all of `content`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def check_output(path: Path, suffix: str = ".onnx") -> None:
    """Before any long work."""
    if path.suffix.lower() != suffix or path.is_dir():
        raise FileError(path, f"this must be a file whose name ends in {suffix}; give one that does")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise FileError(path, f"nothing can be written in {folder}; give another place")


def is_same_file(path: Path, other: Path | None) -> bool:
    """Under any of its names."""
    return other is not None and path.exists() and other.exists() and path.samefile(other)


def check_not_among(output: Path, inputs: Iterable[Path]) -> None:
    """Refuse an output that is an input under any of its names, or that lies inside one."""
    for given in inputs:
        if is_same_file(output, given) or output.resolve().is_relative_to(given.resolve()):
            raise FileError(output, f"writing there would overwrite {given}; give another place")


def check_class_name(name: str) -> None:
    """Each class becomes a folder, which `train` must then see."""
    if not 0 < len(name) <= LONGEST_CLASS_NAME:
        raise RipelineError(f"a class needs a name, of at most {LONGEST_CLASS_NAME} characters")
    unfit = (letter in _IN_NO_FOLDER_NAME or category(letter) in ("Cc", "Cs") for letter in name)
    if any(unfit) or name.startswith("."):
        marks = " ".join(_IN_NO_FOLDER_NAME)
        raise RipelineError(f"a class names a folder, so it cannot begin with a dot or hold {marks} or a tab")
