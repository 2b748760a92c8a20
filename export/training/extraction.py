"""Reading every photo once, and keeping only its features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from edge.errors import FileError
from edge.model.runtime import Runtime
from edge.progress import progress
from edge.vision.crop import CropRule
from edge.vision.photos import MAX_BYTES, Photo, read_photo
from export.datasets.dataset import Dataset, Sample
from export.datasets.folds import strata
from export.datasets.groups import Grouping, fruit_names, group
from export.datasets.lookalikes import likeness
from export.heads.examples import Examples
from export.training.cutting import main_fruit
from export.training.extractor import Extractor
from export.training.views import Views
from export.training.workers import Workers

ENOUGH_ROWS = 6000  # a large set has variety of its own, and gets fewer copies


@dataclass(frozen=True)
class _Measure:
    """What a worker needs of an extractor."""

    graph: bytes
    rule: CropRule
    copies: int

    @cached_property
    def runtime(self) -> Runtime:
        return Runtime(self.graph)

    def __reduce__(self) -> tuple[type, tuple[bytes, CropRule, int]]:
        return _Measure, (self.graph, self.rule, self.copies)


def extract(
    dataset: Dataset, extractors: Sequence[tuple[Extractor, int]], workers: Workers | None = None
) -> tuple[list[Examples], Grouping]:
    """Examples for each extractor, which comes with the number of varied copies that its recipe asks for."""
    names, count = fruit_names(dataset), len(dataset.samples)
    most_copies = max(1, ENOUGH_ROWS // count - 1)
    measures = [_Measure(each.graph, each.rule, min(n, most_copies)) for each, n in extractors if each.rule]
    arrays, likenesses = _measure_all(dataset, measures, workers or Workers()) if measures else ([], None)
    grouping = group(dataset, names, likenesses)
    labels, values = strata(dataset.labels), None if dataset.classes else dataset.labels
    readings, pictured = dataset.readings[:, None, None, :], iter(arrays)
    return [
        Examples(
            *(next(pictured) if each.rule else (readings, readings)),
            labels,
            grouping.groups,
            each.blocks,
            values,
        )
        for each, _ in extractors
    ], grouping


def _measure_all(
    dataset: Dataset, measures: list[_Measure], workers: Workers
) -> tuple[list[tuple[np.ndarray, np.ndarray]], np.ndarray]:
    def content(photo: Path) -> bytes | None:
        if workers.share_a_disk:
            return None
        if photo.stat().st_size > MAX_BYTES:
            read_photo(photo)  # which refuses it
        return photo.read_bytes()

    count, shared = len(dataset.samples), workers.share(tuple(measures))
    jobs = (
        (shared, each, content(photo)) for each, photo in zip(dataset.samples, dataset.photos, strict=True)
    )
    arrays: list[tuple[np.ndarray, np.ndarray]] = []
    likenesses = []
    for index, (features, small) in enumerate(
        progress(workers.measure(_measure, jobs), "Measuring photos", count)
    ):
        # Filled in place, since stacking a list would hold everything twice.
        arrays = arrays or [
            (np.empty((count, *each[:-1].shape), np.float32), np.empty((count, *each[-1:].shape), np.float32))
            for each in features
        ]
        for (trained_on, degraded), each in zip(arrays, features, strict=True):
            trained_on[index], degraded[index] = each[:-1], each[-1:]
        likenesses.append(small)
    return arrays, np.stack(likenesses)


def _measure(
    measures: Sequence[_Measure], sample: Sample, content: bytes | None
) -> tuple[list[np.ndarray], np.ndarray]:
    assert sample.photo is not None
    cv2.setNumThreads(1)  # photos are spread over the cores instead
    photo = read_photo(sample.photo) if content is None else _decoded(content, sample.photo)
    crops = {}
    for rule, copies in dict.fromkeys((each.rule, each.copies) for each in measures):
        views = Views(photo.rgb, main_fruit(photo, rule, sample.find), rule, seed=sample.fingerprint)
        crops[rule, copies] = [views.plain, *(views.varied() for _ in range(copies)), views.degraded()]
    readings = np.array(sample.readings, np.float32)
    return [
        np.stack(
            [
                each.runtime.run(image=crop.rgb, mask=crop.mask, sensors=readings)["features"]
                for crop in crops[each.rule, each.copies]
            ]
        )
        for each in measures
    ], likeness(next(iter(crops.values()))[0])


def _decoded(content: bytes, photo: Path) -> Photo:
    with TemporaryDirectory() as folder:
        Path(folder, "photo").write_bytes(content)
        try:
            return read_photo(Path(folder, "photo"))
        except FileError as error:
            raise FileError(photo, error.cause) from error
