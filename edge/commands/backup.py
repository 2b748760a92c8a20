from pathlib import Path

import click

from edge.commands._options import PATH, records_argument


@click.command()
@records_argument
@click.option("-o", "--output", type=PATH, required=True, metavar="FOLDER", help="A new folder.")
def command(source: Path, output: Path) -> None:
    """Copy a station's records, lots, photos and calibration. It may be running.

    Example: ripeline backup station.toml -o backups/2027-03-01
    """
    from edge.files import check_not_among
    from edge.lots.backups import back_up
    from edge.station.config import records_of

    records = records_of(source)
    check_not_among(output, [records])
    held = back_up(records, output)
    click.echo(f"{output} holds {held.fruit} fruit and {held.lots} lots")
