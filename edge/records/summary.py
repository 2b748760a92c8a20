"""Reading the records back, for people and for spreadsheets."""

from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import TextIO

from rich.console import Console
from rich.table import Column, Table

from edge.records.database import connect
from edge.spreadsheet import write_rows

_ROWS = """
    SELECT fruit.id, strftime('%Y-%m-%dT%H:%M:%fZ', time, 'unixepoch') AS time, clock_set, label,
           round(confidence, 4) AS confidence, status, round(ripeness, 3) AS ripeness, value,
           round(diameter_mm, 1) AS diameter_mm, lane, views, touching, gate, outcome, model, probabilities
    FROM fruit JOIN run ON run.id = fruit.run ORDER BY fruit.id
"""
_COUNTS = """
    SELECT CASE status WHEN 'ok' THEN label ELSE status END AS grade,
           count(*), sum(outcome = 'fired'), sum(outcome = 'missed')
    FROM fruit WHERE :run IS NULL OR run = :run GROUP BY grade ORDER BY min(status), grade
"""


def write_csv(folder: Path, file: TextIO) -> None:
    with closing(connect(folder)) as database:
        rows = database.execute(_ROWS)
        write_rows(file, chain([[column[0] for column in rows.description]], rows))


def print_summary(folder: Path, run: int | None = None) -> None:
    with closing(connect(folder)) as database:
        counts = database.execute(_COUNTS, {"run": run}).fetchall()
    table = Table(
        "grade", *(Column(name, justify="right") for name in ("fruit", "gated", "missed")), box=None
    )
    for row in [*counts, ("all", *(sum(row[column] for row in counts) for column in (1, 2, 3)))]:
        table.add_row(*map(str, row))
    Console(markup=False, emoji=False).print(table)
