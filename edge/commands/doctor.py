from pathlib import Path

import click

from edge.commands._options import station_argument

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


@click.command()
@station_argument
@click.option("--pulse", type=int, metavar="PIN", help="Instead, work the output on this pin once.")
def command(station_file: Path, pulse: int | None) -> None:
    """Check a station's model, camera, light, disk and gates.

    It says where each kind of fruit will end up. No gate moves without --pulse. A failed check makes
    the exit status 1.

    Example: ripeline doctor station.toml
    """
    from edge.station.config import read_station
    from edge.station.setup.doctor import examine
    from edge.station.setup.outputs import try_output

    station = read_station(station_file)
    if pulse is not None:
        click.echo(try_output(station, pulse))
        return
    failed = False
    for verdict, topic, words in examine(station):
        click.echo(f"{click.style(f'{verdict:8}', _COLOURS[verdict])} {topic:12} {words}")
        failed = failed or verdict == "failed"
    if failed:
        raise SystemExit(1)
