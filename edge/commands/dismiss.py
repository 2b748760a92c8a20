from pathlib import Path

import click

from edge.commands._options import records_argument


@click.command()
@records_argument
def command(source: Path) -> None:
    """Answer the notices of damaged or missing records, so that they are not shown again.

    Example: ripeline dismiss station.toml
    """
    from edge.lots.book import open_book
    from edge.lots.notices import dismiss, notices
    from edge.station.config import records_of

    with open_book(records_of(source)) as book:
        unanswered = notices(book)
        for notice in unanswered:
            dismiss(book, notice.id)
    click.echo("\n".join(f"Dismissed: {notice}" for notice in unanswered) or "There are no notices")
