from pathlib import Path

import click

from edge.commands._options import PATH, json_option, model_argument


@click.command()
@model_argument
@click.argument("photos", nargs=-1, required=True, type=PATH, metavar="PHOTO|FOLDER|VIDEO|TABLE...")
@click.option("--sensors", type=PATH, metavar="TABLE", help="Readings: a row for each photo, by file name.")
@click.option("--similar", is_flag=True, help="Name the nearest training photos too.")
@click.option(
    "--save", type=PATH, metavar="FOLDER", help="Save copies of the photos with their grades drawn on."
)
@click.option(
    "--every",
    type=click.FloatRange(0, 86_400),
    default=1.0,
    show_default=True,
    metavar="SECONDS",
    help="Time between the frames of a video that are graded; 0 for all.",
)
@json_option
def command(
    model: Path,
    photos: tuple[Path, ...],
    sensors: Path | None,
    similar: bool,
    save: Path | None,
    every: float,
    as_json: bool,
) -> None:
    """Grade photos, folders of them, videos, or the rows of a table.

    A file that cannot be read does not stop the rest, but makes the exit status 1.

    Example: ripeline grade model.onnx harvest/ --json
    """
    from edge.commands._grades import print_json, print_table
    from edge.grading.files import grade_files
    from edge.model.grader import Grader
    from edge.model.similar import SimilarGrader

    grader = SimilarGrader(model) if similar else Grader(model)
    results = grade_files(grader, photos, sensors, every)
    if save:
        from edge.grading.marked import saving_marked

        results = saving_marked(results, save, grader.card.classes)
    if (print_json if as_json else print_table)(results, grader.card):
        raise SystemExit(1)
