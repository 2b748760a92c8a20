import json
from pathlib import Path

import click

from edge.commands._options import PATH, json_option, model_argument


@click.command()
@model_argument
@click.argument("data", type=PATH)
@json_option
def command(model: Path, data: Path, as_json: bool) -> None:
    """Score a model on labelled photos that it has not seen.

    Example: ripeline evaluate model.onnx photos/test/
    """
    from export.evaluation import evaluate, print_scores

    scores = evaluate(model, data)
    if as_json:
        click.echo(json.dumps(scores))
    else:
        print_scores(scores)
