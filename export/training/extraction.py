"""Reading every photo once, and keeping only its features."""

import numpy as np

from edge.parallel import in_parallel
from edge.progress import progress
from edge.vision.photos import read_photo
from export.datasets.dataset import Dataset
from export.datasets.groups import Grouping, likeness, lookalike_groups, named_groups, splittable
from export.features.extractor import Extractor
from export.training.cutting import main_fruit
from export.training.examples import Examples
from export.training.views import Views

ENOUGH_ROWS = 6000  # a large set has variety of its own, and gets fewer copies


def extract(
    dataset: Dataset, extractor: Extractor, copies: int, group: str | None
) -> tuple[Examples, Grouping]:
    count = len(dataset.samples)
    copies = min(copies, max(1, ENOUGH_ROWS // count - 1))
    named = named_groups(dataset, group) if group else None

    def measure(index: int) -> tuple[np.ndarray, np.ndarray]:
        rgb = read_photo(dataset.samples[index].photo).rgb
        views = Views(rgb, main_fruit(rgb, extractor.rule), extractor.rule, seed=index)
        crops = [views.plain, *(views.varied() for _ in range(copies)), views.degraded()]
        return np.stack([extractor.run(crop) for crop in crops]), likeness(views.plain)

    measured = progress(in_parallel(measure, range(count)), "Measuring photos", count)
    features, likenesses = map(np.stack, zip(*measured, strict=True))
    if named is None:
        grouping = splittable(dataset, lookalike_groups(likenesses, dataset.labels), "near-duplicate photos")
    else:
        grouping = splittable(dataset, named, f"--group {group}")
    return Examples(
        features[:, :-1], features[:, -1:], dataset.labels, grouping.groups, extractor.blocks
    ), grouping
