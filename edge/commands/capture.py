from pathlib import Path

import click

from edge.commands._options import PATH, station_argument


@click.command()
@station_argument
@click.argument("label", metavar="CLASS")
@click.option("-o", "photos", type=PATH, default="photos", show_default=True, help="Where class folders go.")
@click.option(
    "--views", type=click.IntRange(1, 20), default=3, show_default=True, help="Photos of each fruit."
)
@click.option("--fruit", type=click.IntRange(1), help="End after this many fruit.")
def command(station_file: Path, label: str, photos: Path, views: int, fruit: int | None) -> None:
    """Take training photos of one class with the station's own camera.

    It needs no model, and moves no gate. `train` keeps the views of one fruit together.

    Example: ripeline capture station.toml ripe -o photos
    """
    from edge.station.config import read_station
    from edge.station.setup.capture import capture

    count = capture(read_station(station_file), label, photos, views, fruit)
    click.echo(f"{count} fruit photographed, in {photos / label}")
