"""Grading many files, and printing the results."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from edge.errors import FileError, RipelineError
from edge.fruit import Fruit
from edge.model.card import Card
from edge.model.grader import Grader, Sensors
from edge.parallel import in_parallel
from edge.tables.cells import is_table
from edge.tables.grading import Readings, grade_readings
from edge.tables.photo_rows import PhotoRows
from edge.vision.photos import list_photos


@dataclass(frozen=True)
class Graded:
    file: Path
    fruits: Sequence[Fruit] = ()
    error: str | None = None
    row: int | None = None  # of a table, as a spreadsheet numbers it


def grade_files(grader: Grader, paths: Iterable[Path], sensors: Path | None = None) -> Iterator[Graded]:
    """Photos, each with its row of `sensors`; or tables, if the model takes no picture."""
    if not grader.card.crop and not grader.card.detect:
        return (result for path in paths for result in _grade_rows(grader, path))
    files = [file for path in paths for file in (path.is_dir() and list_photos(path)) or [path]]
    readings_of = _readings_by_photo(grader.card, files, sensors)

    def grade(file: Path) -> Graded:
        if file.is_dir():
            return Graded(file, error="there are no photos in this folder")
        try:
            return Graded(file, grader.grade_file(file, readings_of(file)))
        except FileError as error:
            return Graded(file, error=error.cause)

    return in_parallel(grade, files)


def _readings_by_photo(card: Card, photos: list[Path], table: Path | None) -> Callable[[Path], Sensors]:
    if not card.sensors:
        return lambda photo: {}
    if table is None:
        raise RipelineError(f"this model also needs {', '.join(card.sensors)}; give their table as --sensors")
    readings = Readings(table, card.sensors)
    rows = PhotoRows(readings.table, photos)
    return lambda photo: readings.of_row(rows.row_of(photo))


def _grade_rows(grader: Grader, path: Path) -> Iterator[Graded]:
    try:
        if not is_table(path):
            raise FileError(path, "this model grades rows of a table, not photos; give a .csv or .xlsx file")
        readings = Readings(path, grader.card.sensors)
    except FileError as error:
        yield Graded(path, error=error.cause)
        return
    for row, line in enumerate(readings.table.lines):
        try:
            yield Graded(path, [grade_readings(grader, readings.of_row(row))], row=line)
        except FileError as error:
            yield Graded(path, error=error.cause, row=line)


def print_json(results: Iterable[Graded], card: Card) -> int:
    """A line per file or row. Returns how many could not be graded."""
    failures, margin = 0, {"within": card.scores["within"]} if "within" in card.scores else {}
    for result in results:
        failures += result.error is not None
        place = {"file": str(result.file)} | ({"row": result.row} if result.row else {})
        body = (
            {"error": result.error}
            if result.error
            else {"fruits": [f.as_json() | margin for f in result.fruits]}
        )
        click.echo(json.dumps(place | body))
    return failures


def print_table(results: Iterable[Graded], card: Card) -> int:
    """A row per fruit as each is graded, then the counts. Returns how many files could not be graded."""
    failures, counts = 0, Counter[str]()
    headings = ("grade", "confidence") if card.classes else (card.target or "value", "95% within")
    width = max(len(name) for name in [headings[0], "(no fruit)", *card.classes])

    def line(grade: str, sureness: str, ripeness: str, status: str, rest: str) -> str:
        scale = f"{ripeness:>8}  " if card.ordered else ""
        return f"{grade:<{width}}  {sureness:>10}  {scale}{status:<8} {rest}"

    click.secho(line(*headings, "ripeness", "status", "file"), bold=True)
    for result in results:
        name = click.format_filename(result.file)
        if result.error:
            failures += 1
            click.echo(f"Error: {name}: {result.error}", err=True)
        elif not result.fruits:
            click.echo(line("(no fruit)", "", "", "", name))
        for fruit in result.fruits:
            counts[fruit.label if fruit.status == "ok" and card.classes else fruit.status] += 1
            status = click.style(f"{fruit.status:<8}", fg="green" if fruit.status == "ok" else "yellow")
            rest = (
                name
                + (f" row {result.row}" if result.row else "")
                + (f"  ({fruit.advice})" if fruit.advice else "")
            )
            click.echo(line(*_answer(fruit, card), f"{fruit.ripeness or 0:.2f}", status, rest))
            for each in fruit.similar or ():
                click.echo(f"    like {click.format_filename(each['file'])} ({each['label']})")
    if counts.total() > 1:
        click.echo("\n" + ", ".join(f"{count} {name}" for name, count in counts.most_common()))
    return failures


def _answer(fruit: Fruit, card: Card) -> tuple[str, str]:
    if fruit.value is None:
        return fruit.label, f"{fruit.confidence:.0%}"
    return f"{fruit.value:.4g}", f"±{card.scores['within']:.3g}" if "within" in card.scores else ""
