from pathlib import Path

import click

from edge.commands._options import station_argument


@click.command()
@station_argument
@click.option("--new", is_flag=True, help="Replace it, which signs every phone out.")
def command(station_file: Path, new: bool) -> None:
    """Show the PIN for a station's page.

    Example: ripeline pin station.toml
    """
    from edge.page.pin import new_pin, station_pin, store_pin
    from edge.station.config import read_station

    records = read_station(station_file).records
    if new:
        store_pin(records, new_pin())
    click.echo(station_pin(records))
