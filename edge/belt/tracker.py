"""Following each fruit from frame to frame. In belt distance a fruit stands still, which makes that easy."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from edge.model.decision import View
from edge.vision.finder import Find

LEAST_SIGHTINGS = 2


@dataclass(frozen=True)
class Sighting:
    """A fruit wholly in view."""

    middle_mm: float  # what the odometer reads as its centre passes the picture's middle
    across_mm: float
    diameter_mm: float
    find: Find


@dataclass(eq=False)
class Track:
    last: Sighting
    sightings: int = 1
    visible: bool = True
    done: bool = False  # sent on, and still followed so that it is not counted again
    views: list[View] = field(default_factory=list)
    looked_at_mm: float = -math.inf
    picture: np.ndarray | None = None


class Tracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []

    def update(self, sightings: Sequence[Sighting]) -> None:
        for track in self.tracks:
            track.visible = False
        for sighting in sightings:
            free = [track for track in self.tracks if not track.visible]
            nearest = min(free, key=lambda track: _gap_mm(track.last, sighting), default=None)
            if nearest and _gap_mm(nearest.last, sighting) < 0.6 * sighting.diameter_mm:
                nearest.last, nearest.visible = sighting, True
                nearest.sightings += 1
            else:
                self.tracks.append(Track(sighting))

    def forget_before(self, middle_mm: float) -> None:
        self.tracks = [track for track in self.tracks if track.last.middle_mm >= middle_mm]


def _gap_mm(a: Sighting, b: Sighting) -> float:
    return math.hypot(a.middle_mm - b.middle_mm, a.across_mm - b.across_mm)
