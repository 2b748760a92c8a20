from pathlib import Path
from typing import TYPE_CHECKING

import click

from edge.commands._options import PATH
from edge.errors import RipelineError

if TYPE_CHECKING:
    from deploy.cards.disks import Disk
    from deploy.cards.identity import Login, Wifi


@click.command()
@click.argument("bundle_file", type=PATH, metavar="BUNDLE.tar")
@click.option("--image", type=PATH, help="Raspberry Pi OS Lite, 64-bit, as .img or .img.xz.")
@click.option(
    "--to",
    "target",
    required=True,
    type=PATH,
    help="A card such as /dev/sdb, a new .img file, or the bootfs folder of a card that Imager has written.",
)
@click.option("--hostname", help="The board's name on the network.")
@click.option("--user", help="The login to make.")
@click.option("--ssh-key", "key_files", type=PATH, multiple=True, help="A public key for that login.")
@click.option("--ask-password", is_flag=True, help="Give the login a password too.")
@click.option("--wifi", metavar="NAME", help="Join this network. Its password is asked for.")
@click.option("--hotspot", metavar="NAME", help="Offer this network, with the page on it, and write a label.")
@click.option("--wifi-password", envvar="RIPELINE_WIFI_PASSWORD", show_envvar=True, help="For scripts.")
@click.option("--country", default="", metavar="CC", help="Where the Wi-Fi is used, such as MY.")
@click.option("--timezone", help="Such as Asia/Jakarta.")
@click.option("--labels", type=PATH, default=".", metavar="FOLDER", help="Where a hotspot's label goes.")
@click.option("--max-gb", default=270.0, show_default=True, help="A larger disk is taken for a drive.")
@click.option("--yes", is_flag=True, help="Erase without asking.")
def command(
    bundle_file: Path,
    image: Path | None,
    target: Path,
    hostname: str | None,
    user: str | None,
    key_files: tuple[Path, ...],
    ask_password: bool,
    wifi: str | None,
    hotspot: str | None,
    wifi_password: str | None,
    country: str,
    timezone: str | None,
    labels: Path,
    max_gb: float,
    yes: bool,
) -> None:
    """Make an SD card whose station starts by itself at power-on.

    \b
    Example: ripeline flash sorter.tar --image raspios-lite.img.xz --to /dev/sdb \\
               --hostname line-1 --user grower --ssh-key ~/.ssh/id_ed25519.pub
    """
    from deploy.bundle.file import Bundle
    from deploy.cards.flash import flash, labelled
    from deploy.cards.identity import Identity

    bundle = Bundle(bundle_file)
    login = _login(user, key_files, ask_password)
    identity = Identity(hostname, timezone, login, _wifi(wifi, hotspot, wifi_password, country.upper()))
    with labelled(identity, bundle.manifest.hotspot_port, labels) as label:
        flash(bundle, image, target, identity, (lambda _: None) if yes else _confirm, max_gb)
    click.echo(f"Wrote and verified {target}. It installs release {bundle.manifest.id} at first power-on.")
    if label:
        click.echo(f"Print {label}: it has the Wi-Fi name and password, the page's address and the PIN.")


def _login(user: str | None, key_files: tuple[Path, ...], ask_password: bool) -> "Login | None":
    from deploy.cards.identity import Login, read_keys

    if user is None:
        if key_files or ask_password:
            raise RipelineError("a key or a password needs a login to go with; add --user NAME")
        return None
    keys = [key for file in key_files for key in read_keys(file)]
    return Login(user, keys, _ask(f"New password for {user}") if ask_password else None)


def _wifi(joined: str | None, offered: str | None, password: str | None, country: str) -> "Wifi | None":
    from deploy.cards.identity import Wifi, new_wifi_password

    if joined is not None and offered is not None:
        raise RipelineError("a Pi has one radio; choose --wifi or --hotspot")
    if offered is not None:
        return Wifi(offered, password or new_wifi_password(), country, hotspot=True)
    if joined is not None:
        typed = _ask(f"Password of {joined} (Enter if it has none)") if password is None else password
        return Wifi(joined, typed, country)
    return None


def _ask(prompt: str) -> str:
    return click.prompt(prompt, "", hide_input=True, confirmation_prompt=True, show_default=False, err=True)


def _confirm(target: "Disk | Path") -> None:
    if isinstance(target, Path):
        click.confirm(f"{target} exists. Replace it?", abort=True, err=True)
        return
    question = f"All on {target.path} ({target.description}) will be erased. To go on, type {target.name}"
    if click.prompt(question, err=True).strip().removeprefix("/dev/") != target.name:
        raise RipelineError(f"that is not {target.name}, so nothing was erased")
