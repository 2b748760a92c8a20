"""A data set's features, computed once."""

from dataclasses import dataclass, replace

import numpy as np

from export.heads.scaling import Block


@dataclass(frozen=True)
class Examples:
    features: np.ndarray  # samples x views x patches x features; view 0 is the photo as it is
    degraded: np.ndarray  # the same shape, as a station might see each; only ever used held out
    labels: np.ndarray  # classes, or which fifth of a numeric target
    groups: np.ndarray
    blocks: list[Block]
    values: np.ndarray | None = None  # a numeric target
    spoilt: np.ndarray | None = None  # photos that would be unsure at best, such as blurred ones

    def __getitem__(self, chosen: np.ndarray) -> "Examples":
        return replace(
            self,
            features=self.features[chosen],
            degraded=self.degraded[chosen],
            labels=self.labels[chosen],
            groups=self.groups[chosen],
            values=None if self.values is None else self.values[chosen],
            spoilt=None if self.spoilt is None else self.spoilt[chosen],
        )

    @property
    def plain(self) -> np.ndarray:
        return self.features[:, 0]

    @property
    def truth(self) -> np.ndarray:
        return self.labels if self.values is None else self.values

    @property
    def for_fitting(self) -> "Examples":
        """Without the views that no head learns from, which each fold would copy for nothing."""
        return replace(self, degraded=self.degraded[:, :0])

    def training_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """Every patch of every view as a row, and its label."""
        _, views, patches, width = self.features.shape
        return self.features.reshape(-1, width), np.repeat(self.labels, views * patches)
