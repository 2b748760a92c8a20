from pathlib import Path

import click

from edge.commands._options import PATH


@click.command()
@click.option(
    "-o", "--output", type=PATH, default="ripeline-demo", show_default=True, help="The folder to work in."
)
def command(output: Path) -> None:
    """Train on drawn fruit and sort a simulated belt.

    It needs no hardware and no download.

    Example: ripeline demo
    """
    from export.demo import run_demo

    run_demo(output)
