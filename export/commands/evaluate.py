import json
from pathlib import Path

import click

from edge.commands._options import PATH, json_option, model_argument
from export.commands._options import group_option, sensors_option


@click.command()
@model_argument
@click.argument("data", type=PATH)
@sensors_option
@group_option
@json_option
def command(model: Path, data: Path, sensors: Path | None, group: str | None, as_json: bool) -> None:
    """Score a model on labelled photos, or a table, that it has not seen.

    Example: ripeline evaluate model.onnx photos/test/
    """
    from edge.model.grader import Grader
    from export.annotations.recognising import holds_boxes

    grader = Grader(model)
    if grader.card.task == "detect" or (grader.card.detect and holds_boxes(data)):
        from export.finders.evaluation import evaluate_detector
        from export.reports.terminal import print_detection_scores

        scores, show = evaluate_detector(model, data), print_detection_scores
    else:
        from export.reports.terminal import print_scores
        from export.training.evaluation import evaluate

        scores, show = evaluate(grader, data, sensors, group), print_scores
    if as_json:
        click.echo(json.dumps(scores))
    else:
        show(scores)
