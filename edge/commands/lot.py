import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from edge.commands._options import PATH, json_option, station_argument

if TYPE_CHECKING:
    from edge.lots.book import Book, Moment
    from edge.station.config import Station

number_argument = click.argument("number", type=click.IntRange(1, 2**62), required=False)


@click.group()
def command() -> None:
    """Grade by lot: start one, close it, and report on it.

    Example: ripeline lot start station.toml "Lorry 12" --supplier Aminah
    """


@contextmanager
def _opened(station_file: Path, create: bool = False) -> Iterator[tuple["Station", "Book", "Moment"]]:
    from edge.commands._notices import print_notices
    from edge.lots.book import Moment, open_book
    from edge.lots.mending import mend
    from edge.records.calendar import Calendar
    from edge.records.database import FILE_NAME
    from edge.records.folder import sole_use
    from edge.station.config import read_station

    station = read_station(station_file)
    now = Moment.now(Calendar(station.records))
    if create and not (station.records / FILE_NAME).exists():
        with sole_use(station.records):
            mend(station.records, now)
    print_notices(station.records)
    with open_book(station.records) as book:
        yield station, book, now


@command.command()
@station_argument
@click.argument("name")
@click.option("--supplier")
@click.option("--block", help="Where it grew.")
@click.option("--note")
@click.option("--weight-t", metavar="TONNES", help="The whole load's weight, which sets the sample's size.")
def start(station_file: Path, **details: str | None) -> None:
    """Start a lot. All fruit graded until it is closed belongs to it.

    Example: ripeline lot start station.toml "Lorry 12" --supplier Aminah --block B7 --weight-t 4.2
    """
    from edge.lots.lot import start_lot
    from edge.model.file import open_model

    with _opened(station_file, create=True) as (station, book, now):
        if station.lots.limits and station.model.is_file():
            station.check_fits(open_model(station.model).card)
        lot = start_lot(book, details, station.lots.model_dump(), now)
    click.echo(f"Lot {lot.id} is open")


@command.command()
@station_argument
def close(station_file: Path) -> None:
    """Close the open lot, and show its result.

    Example: ripeline lot close station.toml
    """
    from edge.lots.lot import close_lot
    from edge.lots.report import lot_report
    from edge.lots.terminal import print_report

    with _opened(station_file) as (_, book, now):
        print_report(lot_report(book, close_lot(book, now)))


@command.command()
@station_argument
def undo(station_file: Path) -> None:
    """Take the last grade out of the count.

    Example: ripeline lot undo station.toml
    """
    from edge.lots.grades import undo_last

    with _opened(station_file) as (_, book, now):
        for grade in undo_last(book, now):
            click.echo(f"Fruit {grade.id} ({grade.counts_as}) no longer counts")


@command.command("list")
@station_argument
@click.option("--find", default="", help="Only those with this text in the name, supplier or block.")
@click.option("--last", type=click.IntRange(1, 2**62), default=50, show_default=True, help="How many.")
def list_(station_file: Path, find: str, last: int) -> None:
    """List the latest lots, with their results.

    Example: ripeline lot list station.toml --find Aminah
    """
    from edge.lots.lot import list_lots
    from edge.lots.terminal import print_lots

    with _opened(station_file) as (_, book, _now):
        print_lots(book, list_lots(book, last, containing=find))


@command.command()
@station_argument
@number_argument
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
@json_option
@click.option("-o", "--output", type=PATH, help="Write the printable page to this .html file.")
def report(station_file: Path, number: int | None, as_csv: bool, as_json: bool, output: Path | None) -> None:
    """Report on one lot, by default the latest.

    Example: ripeline lot report station.toml 12 -o lot-12.html
    """
    import json

    from edge.errors import FileError
    from edge.files import check_not_among, write_whole
    from edge.lots.lot import find_lot
    from edge.lots.report import lot_report, write_csv
    from edge.lots.terminal import print_report

    if output and output.suffix.lower() != ".html":
        raise FileError(output, "the printable report's name ends in .html; for CSV, use --csv > FILE")
    with _opened(station_file) as (station, book, _):
        lot = find_lot(book, number)
        if output:
            from edge.page.rendering import printable_report

            check_not_among(output, station.files)
            write_whole(output, printable_report(book, lot, station.page_setup()).encode())
        if as_csv:
            write_csv(lot_report(book, lot), sys.stdout)
        elif as_json:
            click.echo(json.dumps(lot_report(book, lot).as_json()))
        else:
            print_report(lot_report(book, lot))
