from pathlib import Path

import click

from edge.commands._options import PATH


@click.command()
@click.argument("data", type=PATH)
@click.option(
    "-o", "--output", type=PATH, default="model.onnx", show_default=True, help="The model to write."
)
@click.option("--recipe", default="default", show_default=True, help="A recipe's name, or a TOML file.")
@click.option(
    "--group", help='What marks photos of one fruit: "folder", or a regular expression for file names.'
)
@click.option(
    "--weights", type=PATH, help="A folder with the pretrained model.safetensors, to train offline."
)
def command(data: Path, output: Path, recipe: str, group: str | None, weights: Path | None) -> None:
    """Train a grader from a folder of photos per class.

    A report is written beside the model.

    Example: ripeline train photos/ -o model.onnx
    """
    from export.evaluation import print_scores
    from export.training.train import train

    trained = train(data, output, recipe, group, weights)
    print_scores(trained.card.scores)
    click.echo(f"Model:  {trained.model}\nReport: {trained.report}")
