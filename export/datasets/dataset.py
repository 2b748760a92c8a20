"""Labelled examples, whatever form they came in."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Sample:
    photo: Path
    label: str


@dataclass(frozen=True)
class Dataset:
    source: Path
    samples: list[Sample]
    classes: list[str]

    @property
    def labels(self) -> np.ndarray:
        """Each sample's index into `classes`."""
        index = {name: number for number, name in enumerate(self.classes)}
        return np.array([index[sample.label] for sample in self.samples])
