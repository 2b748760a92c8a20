"""Ripeline's own files, packed for a board. A checkout and an installed copy give the same bytes."""

import base64
import hashlib
import io
import zipfile
from collections.abc import Iterable
from importlib.metadata import distribution
from pathlib import Path

import deploy
import edge

_DEPLOY, _EDGE = Path(deploy.__file__).parent, Path(edge.__file__).parent


def template(name: str) -> str:
    return (_DEPLOY / "templates" / name).read_text(encoding="utf-8")


def agent(compression: int = zipfile.ZIP_STORED) -> bytes:
    """A zip that Python can run. Stored by default, as zlib's releases compress differently."""
    files = _read(_DEPLOY, [_DEPLOY / "__init__.py", *(_DEPLOY / "agent").glob("*.py")])
    files |= _read(_EDGE, [_EDGE / name for name in ("__init__.py", "errors.py", "files.py")])
    return _zip(files | {"__main__.py": b"from deploy.agent.main import main\n\nmain()\n"}, compression)


def runtime_wheel() -> tuple[str, bytes]:
    """The `edge` package alone, as a wheel's file name and content."""
    ours = distribution("ripeline")
    files = _read(_EDGE, filter(_is_runtime, _EDGE.rglob("*")))
    needs = [f"Requires-Dist: {need}" for need in ours.requires or () if "extra ==" not in need]
    about = f"ripeline-{ours.version}.dist-info"
    for name, lines in {
        "METADATA": ["Metadata-Version: 2.1", "Name: ripeline", f"Version: {ours.version}", *needs],
        "WHEEL": ["Wheel-Version: 1.0", "Generator: ripeline", "Root-Is-Purelib: true", "Tag: py3-none-any"],
        "entry_points.txt": [
            *("[console_scripts]", "ripeline = edge.cli:main"),
            *("[ripeline.commands]", "edge = edge.commands"),
        ],
    }.items():
        files[f"{about}/{name}"] = "\n".join([*lines, ""]).encode()
    record = [f"{name},sha256={_record_hash(files[name])},{len(files[name])}\n" for name in sorted(files)]
    files[f"{about}/RECORD"] = "".join([*record, f"{about}/RECORD,,\n"]).encode()
    return f"ripeline-{ours.version}-py3-none-any.whl", _zip(files, zipfile.ZIP_STORED)


def _is_runtime(path: Path) -> bool:
    parts = path.relative_to(_EDGE).parts
    litter = any(part.startswith(".") or part == "__pycache__" for part in parts)
    return path.is_file() and not litter and parts[0] != "models"


def _read(package: Path, paths: Iterable[Path]) -> dict[str, bytes]:
    return {path.relative_to(package.parent).as_posix(): path.read_bytes() for path in paths}


def _record_hash(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()


def _zip(files: dict[str, bytes], compression: int) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name)  # dated 1980
            entry.create_system, entry.external_attr = 3, 0o100644 << 16  # as on Unix, wherever this runs
            archive.writestr(entry, files[name], compression)
    return packed.getvalue()
