"""Reading the records back, for people and for spreadsheets."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import TextIO

from rich.console import Console
from rich.table import Column, Table

from edge.errors import FileError
from edge.measures import MEASURES
from edge.records.database import FILE_NAME, connect
from edge.spreadsheet import write_rows

_MEASURES = ", ".join(
    name if each.decimals is None else f"round({name}, {each.decimals}) AS {name}"
    for name, each in MEASURES.items()
)
_ROWS = f"""
    SELECT fruit.id, strftime('%Y-%m-%dT%H:%M:%fZ', time, 'unixepoch') AS time, clock_set, label,
           round(confidence, 4) AS confidence, status, advice, {_MEASURES},
           lane, shot, views, touching, gate, outcome, run, model, sensors, probabilities
    FROM fruit JOIN run ON run.id = fruit.run ORDER BY fruit.id
"""
_COUNTS = """
    SELECT CASE WHEN NOT views THEN 'not graded' WHEN status = 'ok' THEN label ELSE status END AS grade,
           count(*), sum(outcome = 'fired'), sum(outcome = 'missed'),
           sum(outcome = 'interrupted'), sum(touching), sum(NOT clock_set)
    FROM fruit WHERE id >= ? GROUP BY grade ORDER BY NOT max(views), min(status) != 'ok', grade
"""
_COLUMNS = ("fruit", "gated", "missed")
_REMARKS = (
    "were on their way to a gate when the station died",
    "were touching another",
    "have doubtful times, since the clock was not set",
)
# Runs only grow along the table, so the latest is found without reading the rest.
_BEFORE_RUN = "SELECT id FROM fruit WHERE run < ? ORDER BY id DESC LIMIT 1"


def write_csv(folder: Path, file: TextIO) -> None:
    with _reading(folder) as database:
        rows = database.execute(_ROWS)
        write_rows(file, chain([[column[0] for column in rows.description]], rows))


def print_summary(folder: Path, since_run: int | None = None) -> None:
    with _reading(folder) as database:
        before = database.execute(_BEFORE_RUN, [since_run]).fetchone() if since_run else None
        counts = database.execute(_COUNTS, [before[0] + 1 if before else 0]).fetchall()
    totals = [sum(row[1 + column] for row in counts) for column in range(len(_COLUMNS) + len(_REMARKS))]
    table = Table("grade", *(Column(name, justify="right") for name in _COLUMNS), box=None)
    for row in [*counts, ("all", *totals)]:
        table.add_row(*map(str, row[: 1 + len(_COLUMNS)]))
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(table)
    for total, remark in zip(totals[len(_COLUMNS) :], _REMARKS, strict=True):
        if total:
            console.print(f"{total} {remark}")


@contextmanager
def _reading(folder: Path) -> Iterator[sqlite3.Connection]:
    with closing(connect(folder)) as database:
        try:
            yield database
        except sqlite3.DatabaseError as error:
            cause = f"it is damaged ({error}); the `.recover` command of sqlite3 may save its rows"
            raise FileError(folder / FILE_NAME, cause) from error
