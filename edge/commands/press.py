from pathlib import Path

import click

from edge.commands._options import station_argument


@click.command()
@station_argument
@click.argument("which", type=click.Choice(["button", "stop", "reset"]), default="button")
@click.option("--hold", type=click.FloatRange(0.05, 3600), default=0.2, show_default=True, help="In seconds.")
def command(station_file: Path, which: str, hold: float) -> None:
    """Press a button of a simulated station that is running.

    Example: ripeline press station.toml stop
    """
    from edge.errors import FileError
    from edge.hardware.boards.simulated import press
    from edge.station.config import read_station

    station = read_station(station_file)
    if not station.simulated:
        raise FileError(station_file, "its board is real; press the button at the machine")
    if (pin := getattr(station.wiring, which)) is None:
        raise FileError(station_file, f"it has no [{'button' if which == 'button' else 'stop'}]; add one")
    press(station.records, pin, hold, rests_high=which != "stop")
