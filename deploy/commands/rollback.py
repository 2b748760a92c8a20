from typing import Any

import click

from deploy.commands._fleet import fleet_options, on_each, watch_option


@click.command()
@fleet_options
@watch_option
def command(watch_s: float, **fleet: Any) -> None:
    """Take boards back to the release that they ran before. A second rollback undoes the first.

    Example: ripeline rollback grower@line-1.local
    """
    from deploy.fleet.push import roll_back

    on_each(lambda visit: roll_back(visit, watch_s), **fleet)
