"""Moving large files: a progress bar in bytes, a cache, and output that appears only when whole."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn

from edge.progress import console


def cache(name: str) -> Path:
    folder = user_cache_path("ripeline") / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def bars() -> Progress:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn()
    return Progress(
        *columns, TimeRemainingColumn(), console=console, transient=True, disable=not console.is_terminal
    )


def metered(content: Iterable[bytes], doing: str, size: int) -> Iterator[bytes]:
    if not console.is_terminal:
        console.print(f"{doing} ({size / 1e6:.0f} MB)")
    with bars() as shown:
        task = shown.add_task(doing, total=size)
        for chunk in content:
            yield chunk
            shown.advance(task, len(chunk))


@contextmanager
def when_whole(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which becomes `path` unless an exception comes first."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".ripeline-{secrets.token_hex(4)}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
