from pathlib import Path
from typing import Any

import click

from edge.commands._options import PATH
from export.commands._options import layout_options, weights_option


@click.command()
@click.argument("data", nargs=-1, required=True, type=PATH)
@click.option(
    "-o", "--output", type=PATH, default="model.onnx", show_default=True, help="The model to write."
)
@click.option("--recipe", default="default", show_default=True, help="A recipe's name, or a TOML file.")
@layout_options
@click.option(
    "--against", type=PATH, metavar="OLD.onnx", help="Compare with this model on the same held-out data."
)
@weights_option
def command(
    data: tuple[Path, ...],
    output: Path,
    recipe: str,
    against: Path | None,
    weights: Path | None,
    **layout: Any,
) -> None:
    """Train a grader from a folder of photos per class, or from a table.

    Several folders, such as old photos and a station's corrections, are taken together. A report is
    written beside the model.

    Example: ripeline train photos/ -o model.onnx
    """
    from edge.settings import read_toml
    from export.recipe import recipe_path

    if read_toml(recipe_path(recipe)).get("task") == "detect":
        from export.detection.training import train_detector

        group = layout.pop("group")
        if len(data) > 1 or against or any(layout.values()):
            raise click.ClickException("a detector takes one DATA, and no options but --group and --weights")
        train_detector(data[0], output, recipe_path(recipe), group=group, weights=weights)
        return

    from export.datasets.dataset import Layout
    from export.reports.terminal import print_scores
    from export.training.train import train

    trained = train(data, output, recipe, Layout(**layout), weights, against)
    print_scores(trained.card.scores)
    click.echo(f"Model:  {trained.model}\nReport: {trained.report}")
