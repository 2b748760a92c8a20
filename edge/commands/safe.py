from pathlib import Path

import click

from edge.commands._options import station_argument


@click.command()
@station_argument
def command(station_file: Path) -> None:
    """Switch off every output of a station that has crashed.

    The service runs this after every exit. It loads no model and opens no camera.

    Example: ripeline safe station.toml
    """
    from edge.hardware.safe import make_safe
    from edge.station.config import read_station

    plan = read_station(station_file).pin_plan()
    make_safe(plan)
    click.echo(f"Outputs off: {', '.join(str(output.pin) for output in plan.wiring.outputs) or 'none wired'}")
