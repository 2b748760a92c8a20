from pathlib import Path

import click

from edge.commands._options import station_argument


@click.command()
@station_argument
@click.option(
    "--length-mm",
    type=click.FloatRange(1, 10_000),
    help="Measure the scale instead, from a strip of this length held at the height of a fruit's middle.",
)
def command(station_file: Path, length_mm: float | None) -> None:
    """Measure a station's light with a grey card, or its scale.

    Stop the belt, and lay the card so that it fills the picture.

    Example: ripeline calibrate station.toml
    """
    from edge.station.config import read_station
    from edge.station.setup.calibrate import calibrate

    calibrate(read_station(station_file), length_mm, click.echo)
