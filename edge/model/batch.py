"""Grading many files, and printing the results."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from edge.errors import FileError
from edge.fruit import Fruit
from edge.model.grader import Grader
from edge.parallel import in_parallel
from edge.vision.photos import list_photos


@dataclass(frozen=True)
class Graded:
    file: Path
    fruits: Sequence[Fruit] = ()
    error: str | None = None


def grade_files(grader: Grader, paths: Iterable[Path]) -> Iterator[Graded]:
    def grade(file: Path) -> Graded:
        if file.is_dir():
            return Graded(file, error="there are no photos in this folder")
        try:
            return Graded(file, grader.grade_file(file))
        except FileError as error:
            return Graded(file, error=error.cause)

    files = (file for path in paths for file in (path.is_dir() and list_photos(path)) or [path])
    return in_parallel(grade, files)


def print_json(results: Iterable[Graded]) -> int:
    """A line per file. Returns how many could not be graded."""
    failures = 0
    for result in results:
        failures += result.error is not None
        body = {"error": result.error} if result.error else {"fruits": [f.as_json() for f in result.fruits]}
        click.echo(json.dumps({"file": str(result.file), **body}))
    return failures


def print_table(results: Iterable[Graded]) -> int:
    """A row per fruit as each is graded, then the counts. Returns how many files could not be graded."""
    failures, counts = 0, Counter[str]()
    click.secho(f"{'grade':<22} {'confidence':>10}  {'status':<8} photo", bold=True)
    for result in results:
        name = click.format_filename(result.file)
        if result.error:
            failures += 1
            click.echo(f"Error: {name}: {result.error}", err=True)
        elif not result.fruits:
            click.echo(f"{'(no fruit)':<43} {name}")
        for fruit in result.fruits:
            counts[fruit.label if fruit.status == "ok" else fruit.status] += 1
            grade = fruit.label if fruit.value is None else f"{fruit.label} {fruit.value:.4g}"
            status = click.style(f"{fruit.status:<8}", fg="green" if fruit.status == "ok" else "yellow")
            advice = f"  ({fruit.advice})" if fruit.advice else ""
            click.echo(f"{grade:<22} {fruit.confidence:>10.0%}  {status} {name}{advice}")
    if counts.total() > 1:
        click.echo("\n" + ", ".join(f"{count} {name}" for name, count in counts.most_common()))
    return failures
