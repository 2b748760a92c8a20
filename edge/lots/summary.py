"""All of a station's fruit, whatever their lots: as counts for people, and as rows for spreadsheets."""

from itertools import chain
from pathlib import Path
from typing import TextIO

from rich.table import Column, Table

from edge.lots.book import AMENDED_FRUIT, COUNTS_AS, open_book
from edge.lots.lot import LOT_OF_FRUIT
from edge.lots.tally import EVERYTHING, Stretch, count
from edge.lots.terminal import REMARKS, plain_console
from edge.measures import MEASURES
from edge.records.database import OUTCOME
from edge.spreadsheet import write_rows

_MEASURES = [
    name if each.decimals is None else f"round({name}, {each.decimals}) AS {name}"
    for name, each in MEASURES.items()
]
# New columns go last, so that a spreadsheet finds the others where they were.
_ROWS = f"""
    SELECT fruit.id, strftime('%Y-%m-%dT%H:%M:%fZ', time, 'unixepoch') AS time, clock_set, label,
           round(confidence, 4) AS confidence, status, advice, {", ".join(_MEASURES[:3])},
           lane, shot, views, touching, gate, {OUTCOME} AS outcome, run, model, sensors, probabilities,
           ({LOT_OF_FRUIT}) AS lot, correction, CASE WHEN undone THEN NULL ELSE {COUNTS_AS} END AS counts_as,
           {", ".join(_MEASURES[3:])}
    FROM {AMENDED_FRUIT} LEFT JOIN run ON run.id = fruit.run ORDER BY fruit.id
"""
_OUTCOMES = ("fired", "late", "held")


def write_csv(records: Path, file: TextIO) -> None:
    with open_book(records) as book:
        rows = book.sql(_ROWS)
        write_rows(file, chain([[column[0] for column in rows.description]], rows))


def print_summary(records: Path, this_run: bool = False) -> None:
    with open_book(records) as book:
        tally = count(book, Stretch.this_run(book) if this_run else EVERYTHING)
        grades = tally.grades(book.model().grades)
    columns = [grades, *map(tally.by, _OUTCOMES)]
    table = Table("grade", *(Column(name, justify="right") for name in ("fruit", *_OUTCOMES)), box=None)
    for grade in filter(grades.get, grades):
        table.add_row(grade, *(str(column.get(grade, 0)) for column in columns))
    table.add_row("all", *(str(sum(column.values())) for column in columns))
    console, totals = plain_console(), {**tally.counts, **tally.shut_out()}
    console.print(table)
    for name in (name for name in REMARKS if totals.get(name) and name not in _OUTCOMES):
        console.print(f"{totals[name]} {REMARKS[name]}")
