from pathlib import Path
from typing import Any

import click

from deploy.commands._fleet import fleet_options, on_each
from edge.commands._options import PATH


@click.command()
@fleet_options
@click.option(
    "-o", "--output", type=PATH, default="pulled", show_default=True, help="Gets a folder for each board."
)
def command(output: Path, **fleet: Any) -> None:
    """Copy boards' records, lots and photos here. Only what is new is fetched.

    Example: ripeline pull --hosts boards.txt -o pulled
    """
    from deploy.fleet.pull import pull

    on_each(lambda visit: pull(visit, output), **fleet)
