import json
from pathlib import Path

import click

from edge.commands._options import PATH, json_option, model_argument


@click.command()
@model_argument
@click.argument("photo", type=PATH, required=False)
@click.option("--threads", type=click.IntRange(1, 64), default=1, show_default=True)
@json_option
def command(model: Path, photo: Path | None, threads: int, as_json: bool) -> None:
    """Time a model on this machine, stage by stage.

    Without a PHOTO it uses a drawn fruit.

    Example: ripeline bench model.onnx
    """
    from edge.grading.timing import print_timing, time_model

    timing = time_model(model, photo, threads)
    if as_json:
        click.echo(json.dumps(timing))
    else:
        print_timing(timing)
