from pathlib import Path

import click

from edge.commands._options import PATH

SHARE = click.FloatRange(0, 1)


@click.command()
@click.argument("source", type=PATH, metavar="YOLO.onnx")
@click.option(
    "-o", "--output", type=PATH, default="model.onnx", show_default=True, help="The model to write."
)
@click.option("--names", default="", help="The classes in order, with commas, in place of the file's own.")
@click.option("--size", type=click.IntRange(32, 4096), help="The picture size, for a dynamic export.")
@click.option("--found", type=SHARE, default=0.25, show_default=True, help="A box must score more than this.")
@click.option("--unsure", type=SHARE, default=0.5, show_default=True, help="Below this, a fruit is unsure.")
def command(source: Path, output: Path, names: str, size: int | None, found: float, unsure: float) -> None:
    """Make a model from a YOLO detector or classifier.

    It takes an ONNX export from Ultralytics: v5, v8 and later, or end-to-end.

    Example: ripeline import best.onnx -o model.onnx
    """
    from export.datasets.dataset import some
    from export.importing.wrapping import import_model

    card = import_model(source, output, names.split(",") if names else (), size, found, unsure)
    click.echo(f"Layout:  {card.recipe['layout']}\nClasses: {some(card.classes, 10)}\nModel:   {output}")
