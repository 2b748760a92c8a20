from pathlib import Path
from typing import Any

import click

from deploy.commands._fleet import fleet_options, on_each, watch_option
from edge.commands._options import PATH


@click.command()
@click.argument("bundle_file", type=PATH, metavar="BUNDLE.tar")
@fleet_options
@watch_option
@click.option(
    "--setup", is_flag=True, help="As root, also set up the service, packages and boot-time levels."
)
@click.option("--ask-password", is_flag=True, help="Ask for the password that sudo wants for --setup.")
def command(bundle_file: Path, watch_s: float, setup: bool, ask_password: bool, **fleet: Any) -> None:
    """Update boards over SSH. One whose station does not come up goes back by itself.

    Example: ripeline push sorter.tar grower@line-1.local grower@line-2.local
    """
    from deploy.bundle.file import Bundle
    from deploy.fleet.push import push

    bundle = Bundle(bundle_file)
    password = click.prompt("Password for sudo", hide_input=True, err=True) if ask_password else None
    on_each(lambda visit: push(visit, bundle, watch_s, setup), sudo_password=password, **fleet)
