"""From the folders and tables that a user names to one data set."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge.errors import FileError, RipelineError, suggest
from edge.model.card import Card
from edge.parallel import in_parallel
from edge.progress import console
from edge.tables.cells import is_table
from edge.tables.table import read_table
from edge.vision.photos import MAX_BYTES
from export.annotations.recognising import holds_boxes
from export.datasets.boxed import fruit_to_score
from export.datasets.classes import check_several_classes, check_trainable, in_order, respelt
from export.datasets.corrections import apart_from_corrections, with_own_readings
from export.datasets.dataset import Dataset, Layout, Sample, some
from export.datasets.filing import Use
from export.datasets.folders import read_folders
from export.datasets.label_tables import only_labels_photos
from export.datasets.tables import Columns, choose_columns, read_rows, with_repeats

Data = Path | Sequence[Path]


def read_training_data(
    data: Data, layout: Layout, boxed: Sequence[Sample] = (), one_will_do: bool = False
) -> Dataset:
    """`boxed` fruit come before `data`. A single class is refused unless `one_will_do`."""
    notes: list[str] = []
    if boxed and (layout.sensors or layout.target):
        raise RipelineError("a table's rows cannot be matched to boxes; leave out --sensors and --target")
    known = {str(sample.label) for sample in boxed}
    samples, columns, grouped_by = _read(data, layout, "train", None, known, notes)
    samples = [*boxed, *samples]
    if not columns.numeric:
        samples = respelt(samples, (), notes)
    samples = _fingerprinted(samples)
    classes: list[str] = []
    if not columns.numeric:
        samples = _without_contradictions(samples, notes)
        classes, layout = in_order(samples, layout)
    dataset = Dataset(samples, classes, layout, columns.sensors, columns.target, notes, grouped_by)
    if not one_will_do:
        check_several_classes(dataset)
    check_trainable(dataset)
    if columns.sensors:
        notes.append(
            f'Readings used to predict "{columns.target or "the class"}": {some(columns.sensors, 20)}.'
        )
    return _announced(dataset)


def read_test_data(data: Data, card: Card, sensors: Path | None = None, group: str | None = None) -> Dataset:
    """Labelled as a model's own data was, with its classes and columns matched by name."""
    notes: list[str] = []
    cascade = bool(card.classes) and all("/" in name for name in card.classes)
    layout = Layout(
        group=group,
        sensors=sensors,
        target=card.target if sensors or card.task == "regress" or any(map(is_table, listed(data))) else None,
        cascade=cascade,
    )
    columns = Columns(card.sensors, layout.target, card.task == "regress")
    samples, _, grouped_by = _read(data, layout, "test", columns, card.classes, notes)
    if card.classes:
        samples = respelt(samples, card.classes, notes)
        for sample in samples:
            if sample.label not in card.classes:
                cause = f'the model has no class "{sample.label}"; {suggest(str(sample.label), card.classes)}'
                raise FileError(sample.source, cause)
    return _announced(
        Dataset(_fingerprinted(samples), card.classes, layout, card.sensors, card.target, notes, grouped_by)
    )


def _read(
    data: Data, layout: Layout, use: Use, columns: Columns | None, known: Collection[str], notes: list[str]
) -> tuple[list[Sample], Columns, str]:
    """The samples, their columns, and what showed that some are of one fruit."""
    sources = listed(data)
    if use == "test" and all(map(holds_boxes, sources)):
        return [each for source in sources for each in fruit_to_score(source)], Columns([], None, False), ""
    tables = [read_table(source) for source in sources if is_table(source)]
    tables = [table for table in tables if not only_labels_photos(table)]
    folders = [source for source in sources if all(source != table.path for table in tables)]
    if tables and (layout.sensors or folders):
        raise FileError(
            tables[0].path, "to join a table to photos, give their folder as DATA and it as --sensors"
        )
    if layout.sensors:
        tables = [read_table(layout.sensors)]
    photos = read_folders(folders, layout, use, known, notes)
    if not tables:
        numeric = bool(photos) and isinstance(photos[0].label, float)
        return photos, Columns([], layout.target, numeric), ""

    photos, corrections = apart_from_corrections(photos, tables[0])
    samples, grouped_by = [], ""
    for table in tables:
        if not photos:
            notes.append(f"{table.path}: read a table of {len(table.lines)} rows.")
        columns = columns or choose_columns(table, layout, photos, notes)
        if not columns.target and not all(each.label for each in photos):
            raise FileError(
                folders[0], "the model's classes came from folders; file these photos by class too"
            )
        rows, read = read_rows(table, columns, layout, photos, notes)
        if not layout.group:
            read, told_by = with_repeats(table, columns, rows, read, notes)
            grouped_by = grouped_by or told_by
        samples += read
    assert columns is not None
    return samples + with_own_readings(corrections, columns, notes), columns, grouped_by


def _fingerprinted(samples: list[Sample]) -> list[Sample]:
    def marked(sample: Sample) -> Sample:
        digest = hashlib.sha256(repr(sample.find.box).encode() if sample.find else b"")
        if sample.photo is None:
            digest.update(np.array(sample.readings, np.float32).tobytes())
        elif sample.photo.stat().st_size <= MAX_BYTES:  # reading the photo refuses any larger
            with sample.photo.open("rb") as file:
                while block := file.read(1 << 20):
                    digest.update(block)
        return replace(sample, fingerprint=int.from_bytes(digest.digest()[:8], "little"))

    return list(in_parallel(marked, samples) if samples[0].photo else map(marked, samples))


def _without_contradictions(samples: list[Sample], notes: list[str]) -> list[Sample]:
    """A later folder corrects an earlier one. A photo that one folder files twice over is left out."""
    copies: dict[int, list[Sample]] = {}
    for sample in samples:
        if sample.photo and not sample.boxed and sample.photo.stat().st_size:
            copies.setdefault(sample.fingerprint, []).append(sample)
    dropped, corrected, disputed = set(), [], []
    for alike in copies.values():
        latest = [each for each in alike if each.source == alike[-1].source]
        if rival := next((each for each in latest if each.label != latest[0].label), None):
            disputed.append(f"{latest[0].photo} = {rival.photo}")
            dropped.update(alike)
        elif outdated := [each for each in alike if each.label != latest[0].label]:
            corrected.append(str(latest[0].photo))
            dropped.update(outdated)
    if len(dropped) == len(samples):
        raise FileError(
            samples[0].source, f"every photo is filed under two classes, as in {disputed[0]}; keep one"
        )
    if disputed:
        notes.append(f"Left out, since the same photo is filed under two classes: {some(disputed, 10)}.")
    if corrected:
        notes.append(
            f"These replace the same photos under another class in an earlier folder: {some(corrected)}."
        )
    return [sample for sample in samples if sample not in dropped]


def _announced(dataset: Dataset) -> Dataset:
    for note in dataset.notes:
        console.print(note)
    return dataset


def listed(data: Data) -> list[Path]:
    return list(dict.fromkeys([data] if isinstance(data, Path) else data))
