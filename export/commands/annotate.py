from functools import partial
from pathlib import Path
from typing import Any

import click

from edge.commands._options import PATH
from export.commands._options import weights_option

COUNT = click.IntRange(min=1)


@click.command(context_settings={"show_default": True})
@click.argument("data", type=PATH, metavar="LABELLED")
@click.argument("pool", nargs=-1, type=PATH, metavar="[UNLABELLED]...")
@click.option("-o", "--output", type=PATH, default="rounds", help="The folder for all that the rounds make.")
@click.option("--rounds", type=COUNT, default=3, help="The most times to train in this run.")
@click.option(
    "--accept",
    type=click.FloatRange(0, 1),
    default=0.8,
    help="What every box of an accepted photo must score.",
)
@click.option("--queue", type=COUNT, default=50, help="How many doubtful photos to hand to a person.")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["yolo", "voc", "coco"]),
    default="yolo",
    help="How to write the finished labels.",
)
@click.option("--test", type=PATH, help="Labelled photos to report each round on, and never to learn from.")
@click.option("--recipe", default="detector", help="A detector recipe's name, or a TOML file.")
@click.option("--group", help='What marks one scene: "folder", or a regular expression for file names.')
@weights_option
def command(
    data: Path, pool: tuple[Path, ...], output: Path, recipe: str, weights: Path | None, **options: Any
) -> None:
    """Label photos in rounds, starting from a few that have boxes.

    Sure photos are accepted, and doubtful ones are queued for `ripeline label`, LabelImg or CVAT. Correct
    some and run the same command again.

    Example: ripeline annotate labelled/ unlabelled/ -o rounds/
    """
    from export.finders.fitting import fit_detector
    from export.labelling.rounds import annotate
    from export.recipe import recipe_path
    from export.reports.rounds import print_outcome, write_rounds_report

    fit = partial(fit_detector, weights=weights)
    outcome = annotate(data, pool, output, recipe_path(recipe), fit, **options)
    write_rounds_report(outcome)
    print_outcome(outcome)
