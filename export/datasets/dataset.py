"""Labelled examples, whatever form they came in."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from edge.vision.finder import Find


@dataclass(frozen=True)
class Layout:
    """What users say about their data that it cannot say for itself."""

    group: str | None = None  # "folder", a table's column, or a pattern for file names
    sensors: Path | None = None  # a table with a row for each photo
    target: str | None = None  # the column to predict
    ignore: tuple[str, ...] = ()  # columns that are not readings
    keep: tuple[str, ...] = ()  # columns that are readings, although they look like a count or a date
    order: tuple[str, ...] = ()  # classes, or a cascade's stages, along a scale
    cascade: bool = False  # whether each class is "variety/stage"
    blemishes: bool = False  # whether the photos show sound fruit, but for those of `defects`
    defects: tuple[str, ...] = ()  # classes of damage


@dataclass(frozen=True)
class Sample:
    source: Path  # the folder or table that was given
    name: str  # for people: a path below that folder, or a row of that table
    label: str | float  # a class, or a numeric target
    photo: Path | None = None
    readings: tuple[float, ...] = ()
    group: str | None = None  # from a table's column, or the scene that a boxed fruit is in
    fingerprint: int = 0  # of the photo's bytes, or of a row's readings
    find: Find | None = field(default=None, compare=False)  # its fruit, in the pixels of the upright photo
    boxed: bool = False  # whether that was labelled, as one of any number in the photo


@dataclass(frozen=True)
class Dataset:
    samples: list[Sample]
    classes: list[str]  # none, for a numeric target
    layout: Layout = Layout()
    sensors: list[str] = field(default_factory=list)  # what each sample's readings are
    target: str | None = None  # the column that the labels came from
    notes: list[str] = field(default_factory=list)  # what was left out or merged, and why
    grouped_by: str = ""  # in words, what showed that some of a table's rows are of one fruit

    @cached_property
    def labels(self) -> np.ndarray:
        """Each sample's index into `classes`, or else its numeric target."""
        index: dict[str | float, int] = {name: number for number, name in enumerate(self.classes)}
        return np.array([index[each.label] if index else each.label for each in self.samples])

    @property
    def photos(self) -> list[Path]:
        return [sample.photo for sample in self.samples if sample.photo]

    @property
    def readings(self) -> np.ndarray:
        return np.array([sample.readings for sample in self.samples], np.float32)

    @property
    def sources(self) -> list[Path]:
        return list(dict.fromkeys(sample.source for sample in self.samples))

    @property
    def noun(self) -> str:
        return "photos" if self.samples[0].photo else "rows"

    @property
    def steps(self) -> list[int]:
        """Each class's place in the order, if there is one."""
        order = self.layout.order
        return [order.index(stage_of(name, self.layout)) for name in self.classes] if order else []


def variety_of(name: str) -> str:
    return name.partition("/")[0]


def stage_of(name: str, layout: Layout) -> str:
    return name.partition("/")[2] if layout.cascade else name


def some(names: list[str], most: int = 3) -> str:
    """The start of a list, for a message."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
