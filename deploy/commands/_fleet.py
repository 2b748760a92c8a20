"""What the subcommands that reach boards over SSH have in common."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from edge.commands._options import PATH, json_option

if TYPE_CHECKING:
    from deploy.fleet.visit import Visit

watch_option = click.option(
    "--watch",
    "watch_s",
    type=click.FloatRange(0, 3600),
    default=20,
    show_default=True,
    metavar="SECONDS",
    help="How long the station must stay up before it is trusted.",
)

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_OPTIONS = (
    click.argument("boards", nargs=-1, metavar="[USER@]HOST[:PORT]..."),
    click.option("--hosts", "listed", type=PATH, metavar="FILE", help="More boards, one on each line."),
    click.option("-i", "--identity", type=_FILE, help="The private key, as for ssh."),
    click.option("-F", "--ssh-config", "config", type=_FILE, help="Use this in place of ~/.ssh/config."),
    click.option("--trust-new", is_flag=True, help="Accept the host key of a board never seen before."),
    json_option,
)


def fleet_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def on_each(
    job: "Callable[[Visit], str]", boards: tuple[str, ...], listed: Path | None, as_json: bool, **ssh: Any
) -> None:
    from deploy.fleet.hosts import read_hosts
    from deploy.fleet.link import Ssh
    from deploy.fleet.visit import report, visit_all

    report(visit_all(read_hosts(boards, listed), Ssh(**ssh), job), as_json)
