"""Telling whoever reads the records what has befallen them."""

from pathlib import Path

import click

from edge.lots.book import open_book
from edge.lots.notices import notices


def print_notices(records: Path) -> None:
    with open_book(records) as book:
        for notice in notices(book):
            click.echo(f"Notice: {notice}. `ripeline dismiss` answers this.", err=True)
