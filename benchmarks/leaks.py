"""What `train` reports, with no --group, when labels are dealt at random to fruit that are seen many times.

    python benchmarks/leaks.py DATA

Chance is 50%. DATA holds the public sets, of which only training splits are read. It ends with the groups
that join photos of different sources, in the two sets whose names tell.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from edge.vision.photos import list_photos
from export.datasets.dataset import Layout
from export.datasets.groups import fruit_names, group
from export.datasets.pictures import Pictures
from export.datasets.reading import read_training_data
from export.jobs.train import train
from export.scores import Scores

FRUIT = 24
LEAVES, READINGS = 40, 3
NOISE = 0.1  # between readings of one leaf, as a share of each band's spread between leaves
Draw = Callable[[Path, np.random.Generator], list[list[Image.Image]]]


def with_copies(photo: Path, rng: np.random.Generator) -> list[Image.Image]:
    picture = Image.open(photo).convert("RGB")
    size, kept = np.array(picture.size), rng.uniform(0.65, 0.9)
    corner = size * rng.uniform(0, 1 - kept, 2)
    recoloured = picture
    for change in (ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color):
        recoloured = change(recoloured).enhance(rng.uniform(0.7, 1.3))
    return [
        picture,
        picture.rotate(rng.uniform(10, 350), Image.Resampling.BILINEAR, expand=rng.random() < 0.5),
        picture.rotate(0, translate=tuple(size * rng.uniform(-0.2, 0.2, 2))),
        picture.crop((*corner, *(corner + size * kept))).resize(picture.size),
        ImageOps.mirror(recoloured),
    ]


def copies_of(name: str) -> Draw:
    def draw(data: Path, rng: np.random.Generator) -> list[list[Image.Image]]:
        photos = list_photos(data / name / "train")
        return [with_copies(photos[index], rng) for index in rng.permutation(len(photos))[:FRUIT]]

    return draw


def clips(data: Path, rng: np.random.Generator) -> list[list[Image.Image]]:
    """Every second frame of each clip's ten."""
    frames = np.reshape(list_photos(data / "palm-piles" / "train"), (-1, 10))
    return [[*map(Image.open, clip[::2])] for clip in rng.permutation(frames)[:FRUIT]]


def photos(draw: Draw, data: Path, rng: np.random.Generator, scratch: Path, *, shuffled: bool) -> Path:
    labelled = [("ab"[number % 2], view) for number, views in enumerate(draw(data, rng)) for view in views]
    numbers = rng.permutation(len(labelled)) if shuffled else range(len(labelled))
    for number, (label, picture) in zip(numbers, labelled, strict=True):
        (folder := scratch / "photos" / label).mkdir(parents=True, exist_ok=True)
        picture.save(folder / f"IMG_{number:04}.jpg", quality=85)
    return scratch / "photos"


def readings(data: Path, rng: np.random.Generator, scratch: Path, *, shuffled: bool, named: bool) -> Path:
    bands = np.loadtxt(data / "tables" / "leaf-spectra.csv", delimiter=",", skiprows=1, usecols=range(1, 13))
    leaves = np.arange(LEAVES).repeat(READINGS)
    leaves = rng.permutation(leaves) if shuffled else leaves
    rows = rng.normal(rng.permutation(bands)[leaves], NOISE * bands.std(axis=0))
    lines = [["hoja", "class", *(f"band {number}" for number in range(12))]]
    lines += [[str(leaf + 1), "ab"[leaf % 2], *map(str, row)] for leaf, row in zip(leaves, rows, strict=True)]
    (scratch / "table.csv").write_text("\n".join(",".join(line if named else line[1:]) for line in lines))
    return scratch / "table.csv"


Write = Callable[[Path, np.random.Generator, Path], Path]
CASES: dict[str, Write] = {
    "Copies of `palm-bunches`": partial(photos, copies_of("palm-bunches"), shuffled=True),
    "Copies of `avocados`": partial(photos, copies_of("avocados"), shuffled=True),
    "Copies of `coffee-beans`": partial(photos, copies_of("coffee-beans"), shuffled=True),
    "`palm-piles` clips, named in order": partial(photos, clips, shuffled=False),
    "`palm-piles` clips, named at random": partial(photos, clips, shuffled=True),
    "Readings, shuffled, with the leaf's number": partial(readings, shuffled=True, named=True),
    "Readings in order, with no number": partial(readings, shuffled=False, named=False),
    "Readings, shuffled, with no number": partial(readings, shuffled=True, named=False),
}


def reported(write: Write, data: Path, seed: int) -> Scores:
    with TemporaryDirectory() as scratch:
        written = write(data, np.random.default_rng(seed), Path(scratch))
        return train(written, Path(scratch, "model.onnx")).card.scores


def merges(folder: Path) -> str:
    """A name begins with its fruit, or with the photo that it was cut from."""
    dataset = read_training_data(folder, Layout())
    groups = group(dataset, fruit_names(dataset), Pictures.read(dataset.photos)).groups
    names = np.array([photo.name for photo in dataset.photos])
    members = [names[groups == each].tolist() for each in np.unique(groups)]
    mixed = [each for each in members if len({name.partition("_")[0] for name in each}) > 1]
    return f"{len(names)} photos in {len(members)} groups, of which these are mixed: {mixed}"


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--seeds", default=16, show_default=True)
def main(data: Path, seeds: int) -> None:
    click.echo(
        "| data | groups found | accuracy: mean (least to most) | interval holds 50 | called a guess |"
    )
    for name, write in CASES.items():
        runs = [reported(write, data, seed) for seed in range(seeds)]
        groups, accuracy = [run["groups"] for run in runs], [100 * run["accuracy"] for run in runs]
        holds = sum(run["interval"][0] <= 0.5 <= run["interval"][1] for run in runs)
        click.echo(
            f"| {name} | {min(groups)} to {max(groups)} "
            f"| {np.mean(accuracy):.0f} ({min(accuracy):.0f} to {max(accuracy):.0f}) "
            f"| {holds} of {seeds} | {sum(not run['beats_guessing'] for run in runs)} of {seeds} |"
        )
    for name in ("avocados", "coffee-beans"):
        click.echo(f"{name}: {merges(data / name)}")


if __name__ == "__main__":
    main()
