from pathlib import Path
from typing import Any

import click

from edge.commands._options import PATH
from export.commands._options import layout_options, listed_names, weights_option


@click.command()
@click.argument("data", nargs=-1, required=True, type=PATH)
@click.option(
    "-o", "--output", type=PATH, help="The model to write. Left out: model.onnx, and any old one is kept."
)
@click.option("--recipe", help="A recipe's name, or a TOML file. Left out: default, or that of --against.")
@click.option(
    "--scenes",
    multiple=True,
    type=PATH,
    metavar="VIDEO|FOLDER",
    help="Unlabelled pictures of the place, to teach a finder. It may be repeated.",
)
@click.option("--finder", type=PATH, metavar="OLD.onnx", help="Keep this model's finder, as --against does.")
@click.option(
    "--blemishes", is_flag=True, help="The photos show sound fruit: flag any that is not, and say where."
)
@click.option(
    "--defects",
    multiple=True,
    callback=listed_names,
    metavar="CLASS,...",
    help="Classes of damage. One sighting of them decides, and their photos test --blemishes.",
)
@layout_options
@click.option(
    "--against",
    type=PATH,
    metavar="OLD.onnx",
    help="Take over this model's options, and say whether to switch.",
)
@weights_option
def command(
    data: tuple[Path, ...],
    output: Path | None,
    recipe: str | None,
    scenes: tuple[Path, ...],
    finder: Path | None,
    against: Path | None,
    weights: Path | None,
    **layout: Any,
) -> None:
    """Train a model from a folder of photos per class, from photos with boxes, or from a table.

    With --scenes it also learns to find that fruit on your line or in your orchard, with no box drawn.
    Several folders, such as old photos and a station's corrections, are taken together. A report is
    written beside the model.

    Example: ripeline train closeups/ --scenes line.mp4 -o model.onnx
    """
    from export.datasets.dataset import Layout
    from export.jobs.train import train
    from export.reports.terminal import print_trained

    trained = train(data, output, recipe, Layout(**layout), weights, against, scenes, finder)
    print_trained(trained.card)
    click.echo(f"Model:  {trained.model}\nReport: {trained.report}")
    if trained.kept:
        click.echo(f"The model that was there is now {trained.kept}")
