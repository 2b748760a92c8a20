from pathlib import Path

import click

from edge.commands._options import PATH, json_option, model_argument


@click.command()
@model_argument
@click.argument("photos", nargs=-1, required=True, type=PATH, metavar="PHOTO|FOLDER...")
@json_option
def command(model: Path, photos: tuple[Path, ...], as_json: bool) -> None:
    """Grade photos, or folders of them.

    A file that cannot be read does not stop the rest, but makes the exit status 1.

    Example: ripeline grade model.onnx harvest/ --json
    """
    from edge.model.batch import grade_files, print_json, print_table
    from edge.model.grader import Grader

    show = print_json if as_json else print_table
    if show(grade_files(Grader(model), photos)):
        raise SystemExit(1)
