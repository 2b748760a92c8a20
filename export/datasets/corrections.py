"""Photos that `ripeline corrections` exported from a station, and the earlier labels that they overrule."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np

from edge.errors import FileError
from edge.tables.table import Table
from export.datasets.dataset import Dataset, Sample, some
from export.datasets.lookalikes import colour_of
from export.datasets.pictures import Pictures
from export.datasets.tables import Columns

CALIBRATED = "_calibrated"  # how the name of a photo ends, if its colour was corrected against a grey card
SAME_COLOUR = 10  # levels; a fruit that has ripened since keeps its grain, but not its colour
_NAME = re.compile(rf"station-\w+_fruit\d+_view\d+({CALIBRATED})?")


def is_correction(sample: Sample) -> bool:
    return bool(sample.photo and _NAME.fullmatch(sample.photo.stem))


def apart_from_corrections(photos: list[Sample], table: Table) -> tuple[list[Sample], list[Sample]]:
    """The photos that need a row in `table`, and the corrections that have none."""
    if not any(map(is_correction, photos)):
        return photos, []
    named = {Path(text).stem for column in table.columns for text in table.texts(column)}
    rowless = [is_correction(each) and Path(each.name).stem not in named for each in photos]
    if all(rowless):
        raise FileError(table.path, "it has a row for none of these corrections; give the old photos too")
    return list(compress(photos, np.logical_not(rowless))), list(compress(photos, rowless))


def with_own_readings(corrections: Sequence[Sample], columns: Columns, notes: list[str]) -> list[Sample]:
    """Those for which the station recorded every reading."""
    sensors = columns.sensors
    if corrections and columns.numeric:
        raise FileError(
            corrections[0].source, f"corrections name a class, not {columns.target}; leave them out"
        )
    read = [replace(each, readings=_readings(each, sensors)) for each in corrections]
    if lacking := [each.name for each in read if not np.isfinite(each.readings).all()]:
        notes.append(f"Left out, since the station kept no {some(sensors)} for them: {some(lacking)}.")
    return [each for each in read if np.isfinite(each.readings).all()]


def _readings(correction: Sample, sensors: list[str]) -> tuple[float, ...]:
    assert correction.photo is not None
    file = correction.photo.with_suffix(".readings.json")
    try:
        kept = json.loads(file.read_bytes()) if file.is_file() else {}
        folded = {name.casefold(): float(reading) for name, reading in kept.items()}
    except (ValueError, TypeError, AttributeError) as error:
        raise FileError(file, "it is damaged; export the corrections again") from error
    return tuple(folded.get(name.casefold(), math.nan) for name in sensors)


def overruled(dataset: Dataset, pictures: Pictures) -> dict[int, int]:
    """Each sample of which a later folder files a copy under another class, and that copy."""
    samples, found = dataset.samples, {}
    place = {source: number for number, source in enumerate(dataset.sources)}
    for original in np.flatnonzero(np.bincount(pictures.originals) > 1) if dataset.classes else ():
        copies = np.flatnonzero(pictures.originals == original).tolist()
        last = max(copies, key=lambda index: place[samples[index].source])
        later, colour = samples[last], colour_of(pictures.likenesses[last])
        recoloured = later.photo and later.photo.stem.endswith(CALIBRATED)
        for index in copies:
            if samples[index].source != later.source and samples[index].label != later.label:
                change = np.abs(colour_of(pictures.likenesses[index]) - colour).max()
                if recoloured or change < SAME_COLOUR:
                    found[index] = last
    return found
