"""Teaching a finder from close-ups and unlabelled scenes."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from edge.progress import console
from export.annotations.boxed import BoxedPhoto, NamedBox, outline_in_box
from export.datasets.dataset import Dataset
from export.datasets.labelled import is_outlined
from export.finders.fitting import fit_detector
from export.finders.holdout import Division
from export.finders.pasting import Cutout, Paster
from export.finders.recipe import DetectorRecipe, plan_for_scenes
from export.reports.finder import MOST_PICTURES, Lesson, losses_chart, outlines_figure
from export.spreading import evenly
from export.teachers.closeups import Specimen
from export.teachers.footage import Still, stills_from
from export.teachers.outlined import read_outlined
from export.teachers.outlining import Outlined
from export.teachers.shapes import Shape
from export.teachers.teaching import outline_scenes
from export.training.finder import TaughtFinder

FRUIT = "fruit"
MOST_CLOSEUPS = 45
MOST_CUTOUTS = 400
VIEWS_AN_EPOCH = 240
SHOWN = 48
WITH_RIM = 1.03  # SAM stops short of the shaded rim of a round thing
PLUMP = 0.95  # a fruit that is less so is partly hidden, and would look wrong elsewhere


def teach_from_scenes(
    dataset: Dataset, scenes: Sequence[Path], recipe: DetectorRecipe, weights: Path | None
) -> Lesson:
    specimens: list[Specimen] = []
    if all(map(is_outlined, scenes)):
        stills, outlined = read_outlined(scenes)
    else:
        stills = stills_from(scenes)
        specimens, outlined = outline_scenes(_closeups(dataset), stills, weights)
    count = sum(len(each.fruit) for each in outlined)
    console.print(f"Outlined {count} fruit in {len(stills)} pictures")

    pairs = list(zip(stills, outlined, strict=True))
    fruit = [(still.rgb, shape) for still, each in pairs for shape in each.fruit]
    whole = [(rgb, shape) for rgb, shape in fruit if _is_whole(shape)]
    donors = [*evenly(whole, MOST_CUTOUTS), *((each.rgb, each.shape) for each in specimens)] or fruit
    with TemporaryDirectory(prefix="ripeline-") as folder:
        photos = [_boxed(Path(folder, f"{number}.png"), *pair) for number, pair in enumerate(pairs)]
        shown = photos * max(1, round(VIEWS_AN_EPOCH / len(photos)))
        plan = plan_for_scenes(recipe, shown)
        sides = [
            plan.size * np.sqrt(s.box.width * s.box.height) / max(s.picture_wh)
            for o in outlined
            for s in o.fruit
        ]
        paster = Paster([Cutout.of(rgb, shape.box, shape.inside) for rgb, shape in donors], np.array(sides))
        fitted = fit_detector(
            Division(shown, [], []), [FRUIT], plan, Path(folder, "checkpoint"), weights, paster
        )

    figures = [
        outlines_figure(
            still.name, still.rgb, [s.points for s in each.fruit], [s.points for s in each.doubtful]
        )
        for still, each in evenly(pairs, SHOWN)
    ]
    return Lesson(
        TaughtFinder.of(fitted.content, fitted.card),
        outlined={"fruit": count, "pictures": len(stills), "figures": figures},
        charts=[losses_chart(fitted.history)],
        stills=[(still.name, still.rgb) for still in evenly(stills, MOST_PICTURES)],
    )


def _closeups(dataset: Dataset) -> list[Path]:
    """As many of each class."""
    by_class = defaultdict(list)
    for sample, photo in zip(dataset.samples, dataset.photos, strict=True):
        by_class[sample.label if dataset.classes else None].append(photo)
    share = math.ceil(MOST_CLOSEUPS / len(by_class))
    return evenly([photo for photos in by_class.values() for photo in evenly(photos, share)], MOST_CLOSEUPS)


def _is_whole(shape: Shape) -> bool:
    return shape.plumpness >= PLUMP and not shape.sides_touched


def _with_rim(shape: Shape) -> tuple[float, ...]:
    corners = np.reshape(shape.box, (2, 2))
    grown = corners.mean(axis=0) + (corners - corners.mean(axis=0)) * WITH_RIM
    return tuple(grown.clip(0, shape.picture_wh).ravel().tolist())


def _boxed(file: Path, still: Still, outlined: Outlined) -> BoxedPhoto:
    Image.fromarray(still.rgb).save(file, compress_level=1)
    boxes = [
        NamedBox(FRUIT, _with_rim(shape), outline=outline_in_box(shape.points)) for shape in outlined.fruit
    ]
    boxes += [NamedBox(FRUIT, shape.box, crowd=True) for shape in outlined.doubtful]
    return BoxedPhoto(file, (still.rgb.shape[1], still.rgb.shape[0]), tuple(boxes), by_machine=True)
