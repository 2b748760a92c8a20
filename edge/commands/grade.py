from pathlib import Path

import click

from edge.commands._options import PATH, json_option, model_argument


@click.command()
@model_argument
@click.argument("photos", nargs=-1, required=True, type=PATH, metavar="PHOTO|FOLDER|TABLE...")
@click.option("--sensors", type=PATH, metavar="TABLE", help="Readings: a row for each photo, by file name.")
@click.option("--similar", is_flag=True, help="Name the nearest training photos too.")
@click.option(
    "--save", type=PATH, metavar="FOLDER", help="Save copies of the photos with their grades drawn on."
)
@json_option
def command(
    model: Path,
    photos: tuple[Path, ...],
    sensors: Path | None,
    similar: bool,
    save: Path | None,
    as_json: bool,
) -> None:
    """Grade photos, folders of them, or the rows of a table.

    A file that cannot be read does not stop the rest, but makes the exit status 1.

    Example: ripeline grade model.onnx harvest/ --json
    """
    from edge.model.batch import grade_files, print_json, print_table
    from edge.model.grader import Grader
    from edge.model.similar import SimilarGrader

    grader = SimilarGrader(model) if similar else Grader(model)
    results = grade_files(grader, photos, sensors)
    if save:
        from edge.model.marked import saving_marked

        results = saving_marked(results, save, grader.card.classes)
    if (print_json if as_json else print_table)(results, grader.card):
        raise SystemExit(1)
