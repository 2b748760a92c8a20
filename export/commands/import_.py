from pathlib import Path
from typing import Any

import click

from edge.commands._options import PATH

SHARE = click.FloatRange(0, 1)


@click.command()
@click.argument("source", type=PATH, metavar="OTHER.onnx")
@click.option(
    "-o", "--output", type=PATH, help="The model to write. Left out: model.onnx, and any old one is kept."
)
@click.option("--names", default="", help="The classes in order, with commas, in place of the file's own.")
@click.option("--size", type=click.IntRange(32, 4096), help="The picture size, for a dynamic export.")
@click.option("--found", type=SHARE, default=0.25, show_default=True, help="A box must score more than this.")
@click.option("--unsure", type=SHARE, default=0.5, show_default=True, help="Below this, a fruit is unsure.")
@click.option(
    "--scaling",
    type=click.Choice(["0..1", "-1..1", "0..255", "imagenet"]),
    help="The range of pixels that it was trained on, if it is not from Ultralytics.",
)
def command(source: Path, output: Path | None, names: str, **options: Any) -> None:
    """Make a model from a YOLO detector, or from any classifier.

    It takes an ONNX export from Ultralytics (v5, v8 and later, or end-to-end), or another's classifier.

    Example: ripeline import best.onnx -o model.onnx
    """
    from export.datasets.dataset import some
    from export.jobs.importing import import_model

    imported = import_model(source, output, names=names.split(",") if names else (), **options)
    card = imported.card
    click.echo(
        f"Layout:  {card.recipe['layout']}\nClasses: {some(card.classes, 10)}\nModel:   {imported.model}"
    )
    if imported.kept:
        click.echo(f"The model that was there is now {imported.kept}")
