from pathlib import Path

import click

from edge.commands._options import PATH, model_argument


@click.command()
@model_argument
@click.option("-o", "--output", type=PATH, default="station.toml", show_default=True)
@click.option("--mode", type=click.Choice(["belt", "handheld"]), default="belt", show_default=True)
@click.option(
    "--camera", default="picamera", show_default=True, help="Or usb, csi, a device, a video or a folder."
)
@click.option("--good", multiple=True, metavar="CLASS", help="Give only these classes a gate or a lamp.")
@click.option(
    "--active",
    type=click.Choice(["high", "low"]),
    help="The level that energises your gates. Without it, a belt's pins are simulated.",
)
def command(
    model: Path, output: Path, mode: str, camera: str, good: tuple[str, ...], active: str | None
) -> None:
    """Write a commented station file for a model.

    Example: ripeline init model.onnx --good ripe --active high
    """
    from edge.station.setup.template import write_station_file

    simulated = write_station_file(output, model, mode, camera, good, active)
    click.echo(f"Wrote {output}{', for a simulated board' if simulated else ''}. Edit it to match your rig,")
    click.echo(f"then run: ripeline doctor {output}")
