from pathlib import Path

import click

from edge.commands._options import PATH, model_argument
from edge.errors import RipelineError

# A Zero 2 W's core, a Pi 4's, and a Pi 5's, which is also qemu's nearest to an Orin's.
_CPUS = {"pi-bookworm": "cortex-a53", "pi-trixie": "cortex-a72", "jetson": "cortex-a76"}


@click.command()
@model_argument
@click.argument("photos", nargs=-1, required=True, type=PATH, metavar="PHOTO|FOLDER...")
@click.option("--board", "boards", multiple=True, type=click.Choice(list(_CPUS)), help="Left out: all.")
@click.option("--cpu", type=click.Choice(list(_CPUS.values())), help="Left out: one of these per board.")
def command(model: Path, photos: tuple[Path, ...], boards: tuple[str, ...], cpu: str | None) -> None:
    """Check that a model grades on each board's libraries as it does here.

    Installs a bundle on the board's Python under qemu-user, which is downloaded the first time.

    Example: ripeline emulate model.onnx photos/test --board pi-trixie
    """
    from deploy.boards import BOARDS
    from deploy.emulation.trial import compare, grade_emulated, grade_here

    here, differing = grade_here(model, photos), []
    for name in boards or _CPUS:
        there, size = grade_emulated(model, list(here), BOARDS[name], cpu or _CPUS[name])
        comparison = compare(here, there)
        click.echo(f"{name} on {cpu or _CPUS[name]}: a bundle of {size / 1e6:.1f} MB, {comparison}")
        differing += comparison.other_labels
    if differing:
        raise RipelineError(f"the labels differ for {', '.join(dict.fromkeys(differing))}")
