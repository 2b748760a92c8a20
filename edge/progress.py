"""Progress and notes for people. They go to standard error, which leaves standard output to programs."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import track

T = TypeVar("T")

# File and class names are text, whatever brackets or colons they hold.
console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def progress(steps: Iterable[T], doing: str, total: int) -> Iterator[T]:
    """A bar on a terminal; in a log, one line as the work begins."""
    if console.is_terminal:
        yield from track(steps, doing, total, console=console, transient=True)
    else:
        console.print(f"{doing} ({total})")
        yield from steps
