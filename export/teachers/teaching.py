"""From close-ups and unlabelled scenes to outlines, or to the reason why there can be none."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edge.errors import FileError, RipelineError
from edge.progress import progress
from edge.vision.crop import thumbnail
from edge.vision.photos import read_photo
from export.spreading import evenly
from export.teachers.closeups import Specimen, specimens_in
from export.teachers.footage import PICTURE_PX, Still
from export.teachers.heat import Heat
from export.teachers.models import Describer, Tracer
from export.teachers.outlining import Outlined, Outliner

SCENE_PX, CLOSEUP_PX = 700, 280  # as DINOv2 sees them
LEAST_SPECIMENS, LEAST_FRUIT = 3, 5
LEAST_LIKENESS = 0.8
INSPECTED = 5  # close-ups that are searched for other fruit

ONE_FRUIT = "give close-ups with one fruit in the middle of each, and photos of many as --scenes"


def outline_scenes(
    closeups: Sequence[Path], stills: Sequence[Still], weights: Path | None
) -> tuple[list[Specimen], list[Outlined]]:
    describer, tracer = Describer(weights), Tracer(weights)
    pictures = [thumbnail(read_photo(photo).rgb, PICTURE_PX) for photo in closeups]
    specimens = specimens_in(pictures, describer, tracer)
    if len(specimens) < max(LEAST_SPECIMENS, len(closeups) / 3):
        cause = f"only {len(specimens)} of {len(closeups)} close-ups have one clear fruit in the middle"
        raise RipelineError(f"{cause}; {ONE_FRUIT}")

    def patches_of(rgb: np.ndarray, side: int) -> np.ndarray:
        return describer.describe([rgb], side)[1][0].astype(np.float16)

    patches = [patches_of(each.rgb, SCENE_PX) for each in progress(stills, "Describing scenes", len(stills))]
    heat, outliner = Heat.learn(specimens, patches, describer), Outliner(specimens, describer, tracer)

    inspected = evenly(list(zip(closeups, pictures, strict=True)), INSPECTED)
    crowded = [
        photo
        for photo, rgb in progress(inspected, "Checking close-ups", len(inspected))
        if _has_several(outliner.outline(rgb, heat.of(patches_of(rgb, CLOSEUP_PX))))
    ]
    if 2 * len(crowded) > len(inspected):
        raise FileError(crowded[0], f"it shows several fruit, as most of these photos do; {ONE_FRUIT}")

    outlined = [
        outliner.outline(each.rgb, heat.of(grid))
        for each, grid in zip(progress(stills, "Outlining fruit", len(stills)), patches, strict=True)
    ]
    _check_found([likeness for each in outlined for likeness in each.likenesses], len(stills))
    return specimens, outlined


def _has_several(closeup: Outlined) -> bool:
    """Parts of neighbours at the edges, and small fruit behind, do no harm."""
    whole = sorted(shape.area_px for shape in closeup.fruit if not shape.sides_touched)
    return len(whole) >= 2 and whole[-2] > whole[-1] / 2


def _check_found(likenesses: Sequence[float], pictures: int) -> None:
    if len(likenesses) < LEAST_FRUIT:
        cause = f"only {len(likenesses)} things in {pictures} scenes look like the close-ups' fruit"
    elif np.median(likenesses) < LEAST_LIKENESS:
        cause = "the things in the scenes do not look like the fruit in the close-ups"
    else:
        return
    raise RipelineError(f"{cause}; film the place with that fruit in it, or take the close-ups there")
