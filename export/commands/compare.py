import json
from pathlib import Path
from typing import Any

import click

from edge.commands._options import PATH, json_option
from export.commands._options import layout_options, weights_option


@click.command()
@click.argument("data", nargs=-1, required=True, type=PATH)
@click.option("--recipe", "recipes", multiple=True, help="A recipe's name, or a TOML file.")
@click.option("--region", "--regions", "regions", multiple=True, help="Such as 'whole,centre(side=100)'.")
@click.option("--feature", "--features", "features", multiple=True, help="Such as glcm,hog+colour-moments.")
@click.option("--reducer", "--reducers", "reducers", multiple=True, help="Such as none,pca,ica+ecfs.")
@click.option("--dimensions", multiple=True, help="Sizes for the last reducer, such as 2,4,8 or 1-9.")
@click.option("--classifier", "--classifiers", "classifiers", multiple=True, help="Such as 'knn,svm(C=10)'.")
@click.option("--paper", metavar="NAME", help="A paper's whole table: palm, gooseberry, apple or citrus.")
@layout_options
@click.option("--rank-by", type=click.Choice(["accuracy", "f1"]), help="f1 weighs every class alike.")
@click.option("--folds", type=click.IntRange(3, 20), default=5, show_default=True, help="How many folds.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="For drawing the folds.")
@click.option("-o", "--output", "--export", type=PATH, metavar="M.onnx", help="Export the winner.")
@click.option(
    "--report", type=PATH, default="comparison.html", show_default=True, help="The report to write."
)
@click.option("--csv", type=PATH, metavar="FOLDER", help="Save the ranking, folds, predictions and features.")
@click.option("--cluster", metavar="ADDRESS", help="Run on the Dask scheduler at this address.")
@weights_option
@json_option
def command(
    data: tuple[Path, ...],
    recipes: tuple[str, ...],
    paper: str | None,
    rank_by: str | None,
    folds: int,
    seed: int,
    output: Path | None,
    report: Path,
    csv: Path | None,
    cluster: str | None,
    weights: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Rank recipes, or combinations of their parts, on the same folds.

    Every combination of the given parts is tried. With none, it compares the shipped recipes.

    Example: ripeline compare photos/ --feature mean-lab,glcm --classifier svm,knn -o best.onnx
    """
    from edge.files import write_whole
    from export.comparison import saving
    from export.comparison.candidates import Choices
    from export.comparison.compare import Plan, candidates_for, compare
    from export.comparison.papers import paper_named
    from export.datasets.dataset import Layout
    from export.jobs.boxes import read_fruit
    from export.jobs.comparing import check_outputs
    from export.jobs.keeping import Destination
    from export.jobs.saving import write_model
    from export.reports.comparison import comparison_report, print_comparison
    from export.training.workers import workers_at

    choices = Choices(**{name: options.pop(name) for name in vars(Choices())})
    repeated = paper_named(paper) if paper else None
    if repeated and (recipes or choices):
        raise click.ClickException("--paper brings its own recipes and parts; leave out the others")
    check_outputs(report, output, csv, [*data, options["sensors"], *recipes])

    dataset = read_fruit(data, Layout(**options))
    candidates = candidates_for(dataset, recipes, choices, repeated)
    plan = Plan(folds, seed, rank_by or (repeated.rank_by if repeated else "accuracy"))
    with workers_at(cluster) as workers:
        comparison = compare(dataset, candidates, plan, workers, weights)

    write_whole(report, comparison_report(comparison, repeated).encode(errors="replace"))
    if as_json:
        click.echo(json.dumps(saving.as_json(comparison)))
    else:
        print_comparison(comparison, repeated)
    click.echo(f"Report: {report}", err=as_json)
    recipe = saving.save_recipe(comparison, report)
    click.echo(f"Recipe: {recipe}, which `ripeline train --recipe` takes", err=as_json)
    if csv:
        saving.save_csv(comparison, csv)
        click.echo(f"Tables: {csv}", err=as_json)
    if output:
        measured, fitted, remarks = comparison.winner(recipe.stem)
        write_model(Destination(output), measured, fitted, lambda card: remarks)
        click.echo(f"Model:  {output}", err=as_json)
