"""Files that the package ships, and writing files whole."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries models/ inside this package; a checkout has it alongside.
SHIPPED_MODELS = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"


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
