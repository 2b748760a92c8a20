"""Reading every photo once, and keeping only its features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from edge.errors import FileError
from edge.model.runtime import Runtime
from edge.progress import console, progress
from edge.vision.crop import CropRule
from edge.vision.photos import MAX_BYTES, Photo, read_photo
from edge.vision.quality import Quality, advice
from export.datasets.corrections import overruled
from export.datasets.dataset import Dataset, Sample, some
from export.datasets.folds import strata
from export.datasets.groups import Grouping, fruit_names, group
from export.datasets.pictures import Pictures, Traits
from export.heads.examples import Examples
from export.training.cutting import main_fruit, worst_picture
from export.training.extractor import Extractor
from export.training.sparing import harmful_changes, in_words
from export.training.views import Views
from export.training.workers import Workers

ENOUGH_ROWS = 6000  # a large set has variety of its own, and gets fewer copies


@dataclass(frozen=True)
class _Measure:
    """What a worker needs of an extractor."""

    graph: bytes
    rule: CropRule
    copies: int
    worst: Quality
    spared: frozenset[str]  # changes that its copies do without

    @cached_property
    def runtime(self) -> Runtime:
        return Runtime(self.graph)

    def __reduce__(self) -> tuple[type, tuple[bytes, CropRule, int, Quality, frozenset[str]]]:
        return _Measure, (self.graph, self.rule, self.copies, self.worst, self.spared)


@dataclass(frozen=True)
class Extracted:
    dataset: Dataset  # less any photos that a later folder overruled
    examples: list[Examples]  # for each extractor
    grouping: Grouping
    worst_pictures: dict[CropRule, Quality]


def extract(
    dataset: Dataset, extractors: Sequence[tuple[Extractor, int]], workers: Workers | None = None
) -> Extracted:
    """Each extractor comes with the number of varied copies that its recipe asks for."""
    names, count = fruit_names(dataset), len(dataset.samples)
    most_copies = max(1, ENOUGH_ROWS // count - 1)
    worst = {
        rule: worst_picture(dataset.samples, rule) for rule in {each.rule for each, _ in extractors} if rule
    }
    measures = [
        _Measure(
            each.graph,
            each.rule,
            min(n, most_copies),
            worst[each.rule],
            harmful_changes(dataset, each) if n else frozenset(),
        )
        for each, n in extractors
        if each.rule
    ]
    for note in {in_words(sorted(each.spared)) for each in measures if each.spared}:
        console.print(note)
        dataset = replace(dataset, notes=[*dataset.notes, note])
    arrays, pictures = _measure_all(dataset, measures, workers or Workers()) if measures else ([], None)
    if pictures and (outdated := overruled(dataset, pictures)):
        kept = np.setdiff1d(np.arange(count), list(outdated))
        dataset, names, pictures = _without(dataset, outdated), [names[i] for i in kept], pictures[kept]
        arrays = [[rows[kept] for rows in each] for each in arrays]

    grouping = group(dataset, names, pictures)
    labels, values = strata(dataset.labels), None if dataset.classes else dataset.labels
    readings, pictured, examples = dataset.readings[:, None, None, :], iter(arrays), []
    for each, _ in extractors:
        features, degraded, spoilt = next(pictured) if each.rule else (readings, readings, None)
        examples.append(Examples(features, degraded, labels, grouping.groups, each.blocks, values, spoilt))
    return Extracted(dataset, examples, grouping, worst)


def _without(dataset: Dataset, outdated: dict[int, int]) -> Dataset:
    samples = dataset.samples
    pairs = [f"{samples[old].photo} (now {samples[new].label})" for old, new in outdated.items()]
    note = f"Left out, since a later folder files a copy under another class: {some(pairs, 10)}."
    console.print(note)
    left = [sample for index, sample in enumerate(samples) if index not in outdated]
    if emptied := sorted(set(dataset.classes) - {sample.label for sample in left}):
        raise FileError(
            samples[0].source, f'every photo of "{emptied[0]}" was corrected; add some, or remove it'
        )
    return replace(dataset, samples=left, notes=[*dataset.notes, note])


def _measure_all(
    dataset: Dataset, measures: list[_Measure], workers: Workers
) -> tuple[list[list[np.ndarray]], Pictures | None]:
    """For each measure its features, degraded features and whether each photo is spoilt."""

    def content(photo: Path) -> bytes | None:
        if workers.share_a_disk:
            return None
        if photo.stat().st_size > MAX_BYTES:
            read_photo(photo)  # which refuses it
        return photo.read_bytes()

    count, shared = len(dataset.samples), workers.share(tuple(measures))
    # With --group, pictures are compared only to find what a later folder corrects.
    among = count if not dataset.layout.group or len(dataset.sources) > 1 else 0
    jobs = (
        (shared, each, content(photo), among)
        for each, photo in zip(dataset.samples, dataset.photos, strict=True)
    )
    arrays: list[list[np.ndarray]] = []
    all_traits = []
    for index, (results, traits) in enumerate(
        progress(workers.measure(_measure, jobs), "Measuring photos", count)
    ):
        # Filled in place, since stacking a list would hold everything twice.
        arrays = arrays or [[np.empty((count, *part.shape), part.dtype) for part in each] for each in results]
        for rows, part in zip(chain(*arrays), chain(*results), strict=True):
            rows[index] = part
        all_traits += [traits] if traits else []
    return arrays, Pictures.of(all_traits) if among else None


def _measure(
    measures: Sequence[_Measure], sample: Sample, content: bytes | None, among: int
) -> tuple[list[list[np.ndarray]], Traits | None]:
    """With its traits, if it is to be compared `among` some photos."""
    assert sample.photo is not None
    cv2.setNumThreads(1)  # photos are spread over the cores instead
    photo = read_photo(sample.photo) if content is None else _decoded(content, sample.photo)
    finds = {
        rule: main_fruit(photo, rule, sample.find) for rule in dict.fromkeys(each.rule for each in measures)
    }
    crops = {}
    for rule, copies, spared in dict.fromkeys((each.rule, each.copies, each.spared) for each in measures):
        views = Views(photo.rgb, finds[rule], rule, seed=sample.fingerprint)
        crops[rule, copies, spared] = [
            views.plain,
            *(views.varied(spared) for _ in range(copies)),
            views.degraded(),
        ]
    readings, results = np.array(sample.readings, np.float32), []
    for each in measures:
        features = np.stack(
            [
                each.runtime.run(image=crop.rgb, mask=crop.mask, sensors=readings)["features"]
                for crop in crops[each.rule, each.copies, each.spared]
            ]
        )
        spoilt = finds[each.rule].advice or advice(photo.rgb, finds[each.rule], each.worst)
        results.append([features[:-1], features[-1:], np.array(bool(spoilt))])
    (rule, *_), (plain, *_) = next(iter(crops.items()))
    seen = finds[rule].box.of(photo.rgb) if sample.boxed else photo.rgb
    return results, Traits.of(seen, among, plain if rule.masked else None) if among else None


def _decoded(content: bytes, photo: Path) -> Photo:
    with TemporaryDirectory() as folder:
        Path(folder, "photo").write_bytes(content)
        try:
            return read_photo(Path(folder, "photo"))
        except FileError as error:
            raise FileError(photo, error.cause) from error
