"""What `train` reports, with no --group, when labels are dealt at random to photos' copies or to clips.

    python benchmarks/leaks.py DATA

Chance is 50%. DATA holds the public sets, of which only training splits are read.
"""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from edge.vision.photos import list_photos
from export.jobs.train import train

FRUIT = 24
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


CASES: dict[str, tuple[Draw, bool]] = {  # and whether the files' names are shuffled
    "copies of `palm-bunches`": (copies_of("palm-bunches"), True),
    "copies of `avocados`": (copies_of("avocados"), True),
    "copies of `coffee-beans`": (copies_of("coffee-beans"), True),
    "`palm-piles` clips, named in order": (clips, False),
    "`palm-piles` clips, named at random": (clips, True),
}


def reported(fruit: list[list[Image.Image]], shuffled: bool, rng: np.random.Generator) -> dict:
    labelled = [("ab"[number % 2], picture) for number, views in enumerate(fruit) for picture in views]
    numbers = rng.permutation(len(labelled)) if shuffled else range(len(labelled))
    with TemporaryDirectory() as scratch:
        for number, (label, picture) in zip(numbers, labelled, strict=True):
            (folder := Path(scratch, "photos", label)).mkdir(parents=True, exist_ok=True)
            picture.save(folder / f"IMG_{number:04}.jpg", quality=85)
        return train(Path(scratch, "photos"), Path(scratch, "model.onnx")).card.scores


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--seeds", default=8, show_default=True)
def main(data: Path, seeds: int) -> None:
    click.echo(
        "| photos | groups found | accuracy: mean (least to most) | interval holds 50 | called a guess |"
    )
    for name, (draw, shuffled) in CASES.items():
        runs = [reported(draw(data, rng), shuffled, rng) for rng in map(np.random.default_rng, range(seeds))]
        groups, accuracy = [run["groups"] for run in runs], [100 * run["accuracy"] for run in runs]
        holds = sum(run["interval"][0] <= 0.5 <= run["interval"][1] for run in runs)
        click.echo(
            f"| {name} | {min(groups)} to {max(groups)} "
            f"| {np.mean(accuracy):.0f} ({min(accuracy):.0f} to {max(accuracy):.0f}) "
            f"| {holds} of {seeds} | {sum(not run['beats_guessing'] for run in runs)} of {seeds} |"
        )


if __name__ == "__main__":
    main()
