"""Each recipe on each classification set, as rows of the table in docs/accuracy.md. Nothing is cached."""

import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from PIL import Image, ImageOps

from edge.vision.photos import read_photo
from export.datasets.dataset import Layout
from export.datasets.folds import FOLDS, assign_folds
from export.datasets.reading import read_training_data
from export.jobs.keeping import Destination
from export.jobs.saving import write_model
from export.jobs.train import train
from export.training.evaluation import evaluate
from export.training.measured import Measured, measure, recipe_for
from export.training.tasks import task_of

RECIPES = ("default", "handcrafted", "palm-bglam", "gooseberry-colour", "apple-hog", "citrus-leaf")
SETS = {
    "palm-bunches": ("palm-bunches", Layout(order=("unripe", "ripe", "overripe"))),
    "tomatoes": ("tomatoes", Layout(order=("verde", "alaranjado", "vermelho"))),
    "shop-apples": ("shop-apples", Layout()),
    "leaves": ("leaves", Layout()),
    "apples": ("apples", Layout()),
    "dry-beans": ("tables/dry-beans.csv", Layout()),
    "leaf-spectra": ("tables/leaf-spectra.csv", Layout(ignore=("chlorophyll_ug_cm2",))),
}


def random_split(measured: Measured) -> float:
    """What the papers' protocol would claim: photos, or patches, are dealt out with no regard to fruit."""
    examples = measured.examples
    samples, views, patches, width = examples.features.shape
    features = examples.features.swapaxes(1, 2).reshape(samples * patches, views, 1, width)
    labels, apart = np.repeat(examples.labels, patches), np.arange(samples * patches)
    examples = replace(
        examples, features=features, degraded=features[:, :0], labels=labels, groups=apart, spoilt=None
    )
    folds, task, right = assign_folds(labels, apart), task_of(measured.dataset), 0
    for held in (folds == fold for fold in range(FOLDS)):
        answers = task.fit(measured.recipe, examples[~held], {}).predict(examples.plain[held])
        right += (answers.argmax(axis=1) == labels[held]).sum()
    return right / len(labels)


def scored(data: Path, layout: Layout, recipe: str, scratch: Path) -> list[str]:
    """The steps of `train`, so that the random split can use the same features."""
    dataset, model = read_training_data(data, layout), scratch / "model.onnx"
    measured = measure(dataset, *recipe_for(dataset, recipe))
    grouped = write_model(Destination(model), measured, measured.fit(), lambda card: {}).card.scores
    test = evaluate(model, data) if (data / "test").is_dir() else None
    recalls = [f"{100 * each['recall']:.0f}" for each in (test or grouped)["by_class"].values()]
    return [
        f"{100 * random_split(measured):.1f}",
        f"{100 * grouped['accuracy']:.1f}" + " (same fruit)" * bool(grouped["same_fruit"]),
        f"{100 * test['accuracy']:.1f}" if test else "",
        " / ".join(recalls) if layout.order else "",
    ]


def shuffled(data: Path, layout: Layout, recipe: str, scratch: Path) -> list[str]:
    """Each photo gets a mirrored, resaved twin under the same false label, which a leak would reward."""
    dataset = read_training_data(data, layout)
    labels = np.random.default_rng(0).permutation(dataset.labels)
    if dataset.photos:
        data = scratch / "shuffled"
        for number, (photo, label) in enumerate(zip(dataset.photos, labels, strict=True)):
            (folder := data / str(label)).mkdir(parents=True, exist_ok=True)
            picture = Image.fromarray(read_photo(photo).rgb)
            picture.save(folder / f"a{number}.jpg", quality=95)
            ImageOps.mirror(picture).save(folder / f"b{number}.jpg", quality=80)
    else:
        data, header = scratch / "shuffled.csv", ",".join(["class", *dataset.sensors])
        rows = [",".join([f"c{k}", *map(str, row)]) for k, row in zip(labels, dataset.readings, strict=True)]
        data.write_text("\n".join([header, *rows, *rows]))
    scores = train(data, scratch / "model.onnx", recipe).card.scores
    low, high = (100 * each for each in scores["interval"])
    largest_class = np.bincount(labels).max() / len(labels)
    return [f"{100 * scores['accuracy']:.1f} ({low:.0f} to {high:.0f})", f"{100 * largest_class:.1f}"]


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--recipe", "recipes", multiple=True, default=RECIPES, show_default=True)
@click.option("--set", "sets", multiple=True, type=click.Choice(list(SETS)), default=list(SETS))
@click.option(
    "--shuffle", is_flag=True, help="Shuffle the labels, and print the reported score beside chance."
)
@click.option("--keep", type=click.Path(exists=True, path_type=Path), help="A folder for the models.")
def main(
    data: Path, recipes: tuple[str, ...], sets: tuple[str, ...], shuffle: bool, keep: Path | None
) -> None:
    """DATA holds the public sets. Figures are percentages."""
    headings = ["reported", "chance"] if shuffle else ["random split", "grouped", "test", "recall by class"]
    click.echo(f"| set | recipe | {' | '.join(headings)} |")
    for name in sets:
        for recipe in recipes:
            with TemporaryDirectory() as scratch:
                path, layout = SETS[name]
                figures = (shuffled if shuffle else scored)(data / path, layout, recipe, Path(scratch))
                if keep:
                    shutil.copy(Path(scratch, "model.onnx"), keep / f"{name}-{recipe}.onnx")
            click.echo(f"| {name} | {recipe} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main()
