from pathlib import Path

import click

from edge.commands._options import PATH, station_argument


@click.command()
@station_argument
@click.option("--board", required=True, type=click.Choice(["pi-bookworm", "pi-trixie", "jetson"]))
@click.option("-o", "--output", required=True, type=PATH, metavar="X.tar", help="The bundle to write.")
@click.option("--wheels", type=PATH, metavar="FOLDER", help="Keep the pinned wheels here, not in the cache.")
@click.option(
    "--add-wheel",
    "own_wheels",
    type=PATH,
    multiple=True,
    help="Use this wheel in place of the pinned one, such as NVIDIA's onnxruntime for a Jetson.",
)
@click.option("--debs", type=PATH, metavar="FOLDER", help="Take picamera2's packages from this folder.")
@click.option(
    "--archive",
    "archives",
    nargs=2,
    multiple=True,
    metavar="URL SUITE",
    help="Take them from these mirrors, in place of Raspberry Pi's and Debian's archives.",
)
def command(
    station_file: Path,
    board: str,
    output: Path,
    wheels: Path | None,
    own_wheels: tuple[Path, ...],
    debs: Path | None,
    archives: tuple[tuple[str, str], ...],
) -> None:
    """Pack a station, its model and its libraries for a board with no internet.

    Example: ripeline bundle station.toml --board pi-trixie -o sorter.tar
    """
    from deploy.boards import BOARDS
    from deploy.bundle.build import build_bundle
    from deploy.bundle.debs import Archive

    mirrors = [Archive(url.rstrip("/"), suite) for url, suite in archives]
    manifest = build_bundle(
        station_file, BOARDS[board], output, wheels=wheels, own_wheels=own_wheels, debs=debs, archives=mirrors
    )
    size = output.stat().st_size / 1e6
    click.echo(
        f"Wrote {output} ({size:.0f} MB): release {manifest.id}, model {manifest.model_id}, for {board}"
    )
