"""Failures that the user can put right."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


class RipelineError(Exception):
    """One line that gives the cause and the way out. The command shows it without a traceback."""


class FileError(RipelineError):
    """Something is wrong with one file or folder."""

    def __init__(self, path: Path | str, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """The end of a message about a misspelt name: the nearest right one, or else all of them."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if nearest := get_close_matches(wrong.casefold(), by_folded, n=1, cutoff=0.5):
        return f'did you mean "{by_folded[nearest[0]]}"?'
    return f"choose from {', '.join(by_folded.values())}"
