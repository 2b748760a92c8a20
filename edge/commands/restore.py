from pathlib import Path

import click

from edge.commands._options import PATH, records_argument


@click.command()
@records_argument
@click.argument("backup", type=PATH)
def command(source: Path, backup: Path) -> None:
    """Put back what a station has lost, from a backup or a pulled copy. Stop the station first.

    All that it has graded since is kept.

    Example: ripeline restore station.toml backups/2027-03-01
    """
    from edge.commands._notices import print_notices
    from edge.lots.backups import restore
    from edge.lots.book import Moment
    from edge.records.calendar import Calendar
    from edge.station.config import records_of

    records = records_of(source)
    restored = restore(backup, records, Moment.now(Calendar(records)))
    click.echo(f"{restored.fruit} fruit and {restored.lots} lots have been put back")
    if restored.set_aside:
        click.echo(f"The station had begun other records, which are now in {restored.set_aside}")
    print_notices(records)
