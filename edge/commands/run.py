from pathlib import Path

import click

from edge.commands._options import PATH, station_argument


@click.command()
@station_argument
@click.option("--pin-log", type=PATH, help="Write every change of an output to this CSV file.")
def command(station_file: Path, pin_log: Path | None) -> None:
    """Run a station until its recording ends or it is stopped.

    Example: ripeline run station.toml --pin-log pins.csv
    """
    from edge.lots.summary import print_summary
    from edge.station.config import read_station
    from edge.station.memory import spawn_lean
    from edge.station.run import run_station

    station = read_station(station_file)
    spawn_lean()
    run_station(station, pin_log)
    print_summary(station.records, this_run=True)
