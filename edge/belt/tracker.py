"""Following each fruit from frame to frame. In belt distance a fruit stands still, which makes that easy."""

import math
import statistics
from bisect import bisect
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from edge.fruit import Box, Fruit, Outlines
from edge.measures import DIAMETER
from edge.model.decision import View
from edge.vision.finder import Find

REACH = 0.6  # of a fruit's diameter: how far from its last place it may turn up
LEAST_SEEN = 0.35  # of the frames that should have shown it; anything less was a flicker
MOST_SLIP = 0.6  # what falls behind the belt by more than this is not riding on it
LEAST_RIDE = 0.2  # of its diameter; until it has moved so far, it may be a glare or a flicker
STEPS = 100  # places along the picture at which a track's course is noted
SWAY_SIGHTINGS = 25  # with fewer, the sway of an outline does not average out


@dataclass(frozen=True)
class Sighting:
    """A fruit wholly in view."""

    travel_mm: float  # the odometer at the time
    past_mm: float  # how far its centre is beyond the picture's middle
    across_mm: float
    length_mm: float  # along the belt
    diameter_mm: float  # of a circle with its area
    find: Find  # in the strip
    skew_mm: float = 0.0  # how far the centre of its area is ahead of the centre of its box

    @property
    def box(self) -> Box:
        return self.find.box

    @property
    def middle_mm(self) -> float:
        """What the odometer reads as its centre passes the picture's middle, if it does not slip."""
        return self.travel_mm - self.past_mm


@dataclass(frozen=True)
class Snapshot:
    rgb: np.ndarray  # the fruit, with a margin
    blemish_outlines: Outlines  # across that
    off_middle_mm: float


@dataclass(eq=False)
class Track:
    last: Sighting
    course: list[Sighting]
    sightings: int = 1
    visible: bool = True
    done: bool = False  # sent on, and still followed so that it is not counted again
    final: bool = False  # it gets no more views, as when a neighbour's gate counts on its grade
    mark: bool = False  # a stain on the belt, and no fruit
    views: list[View] = field(default_factory=list)
    traced_mm: list[dict[str, float]] = field(default_factory=list)  # sizes, from each view of all of it
    looked_at_mm: float = -math.inf
    snapshots: list[Snapshot] = field(default_factory=list)  # one with each view
    fruit: Fruit | None = None  # its grade from the views so far
    hurried: bool = False  # whether the station was ever too busy for it

    @property
    def diameter_mm(self) -> float:
        return self.sizes_mm.get(DIAMETER) or statistics.median(each.diameter_mm for each in self.course)

    @property
    def sizes_mm(self) -> dict[str, float]:
        sizes = self.traced_mm
        return {name: statistics.median(each[name] for each in sizes) for name in sizes[0]} if sizes else {}

    def past_mm(self, travel_mm: float) -> float:
        return travel_mm - self.last.middle_mm

    def usual(self, sightings: Sequence[Sighting]) -> list[Sighting]:
        """Without those in which it was merged with a neighbour, or partly lost against the belt."""
        usual_mm = statistics.median(each.diameter_mm for each in self.course)
        return [each for each in sightings if abs(each.diameter_mm / usual_mm - 1) < 0.15]


@dataclass(frozen=True)
class Course:
    """A straight line through a fruit's sightings."""

    travel_mm: float
    past_mm: float
    slip: float  # the share of the belt's travel that the fruit loses

    def travel_at(self, past_mm: float) -> float:
        """What the odometer will read when the fruit is this far beyond the picture's middle."""
        return self.travel_mm + (past_mm - self.past_mm) / (1 - self.slip)


class Tracker:
    def __init__(self, length_mm: float) -> None:
        self.tracks: list[Track] = []
        self._length_mm = length_mm
        self._travel_mm = 0.0
        self._frames_mm: deque[float] = deque(maxlen=3 * STEPS)  # the odometer at recent frames
        self._slips: deque[float] = deque([0.0] * 3, maxlen=31)

    def update(self, sightings: Sequence[Sighting], travel_mm: float) -> None:
        self._travel_mm = travel_mm
        moved = not self._frames_mm or travel_mm - self._frames_mm[-1] >= self._length_mm / STEPS
        if moved:
            self._frames_mm.append(travel_mm)
        self.tracks = [
            t for t in self.tracks if abs(t.past_mm(travel_mm)) < (0.7 if t.done else 2) * self._length_mm
        ]
        for track in self.tracks:
            track.visible = False

        unclaimed = dict(enumerate(sightings))
        for track, index in self._pairs(sightings):
            if not track.visible and index in unclaimed:
                track.last, track.visible = unclaimed.pop(index), True
                track.sightings += 1
                if moved and len(track.course) < STEPS:
                    track.course.append(track.last)
        self.tracks += [Track(sighting, [sighting]) for sighting in unclaimed.values()]

    def may_be_fruit(self, track: Track) -> bool:
        """Whether it was seen as often as a fruit would have been, kept up with the belt, and is no scrap."""
        first, last, chances = track.course[0], track.last, self._chances(track)
        if track.mark or len(track.course) < LEAST_SEEN * chances or track.sightings < min(2, chances):
            return False
        lost_mm = last.middle_mm - first.middle_mm
        keeps_up = lost_mm <= MOST_SLIP * (last.travel_mm - first.travel_mm) + 0.1 * last.diameter_mm
        larger = (other.last for other in self.tracks if REACH * other.last.diameter_mm > last.diameter_mm)
        return keeps_up and not any(_lies_on(last, other) for other in larger)

    def is_fruit(self, track: Track) -> bool:
        """It must also have been seen to ride, unless the belt took it out of view before it could be."""
        last = track.last
        rode = last.past_mm - track.course[0].past_mm >= LEAST_RIDE * last.diameter_mm
        carried_off = self._travel_mm > last.travel_mm and track.past_mm(self._travel_mm) > self._reach_mm(
            track
        )
        return (rode or (carried_off and len(track.course) >= self._chances(track))) and self.may_be_fruit(
            track
        )

    def close(self, track: Track) -> Course:
        """Its own slip is believed as far as it stands out from its noise; the rest is the usual slip."""
        track.done = True
        usual = track.usual(track.course) or [track.last]
        noted = np.array([(each.travel_mm, each.middle_mm, each.skew_mm) for each in usual])
        mean_travel, mean_middle, _ = noted.mean(axis=0).tolist()
        travel, middle, skew = (noted - noted.mean(axis=0)).T
        slip, span_mm = statistics.median(self._slips), float(np.ptp(travel))
        if len(usual) >= 4 and span_mm > self._length_mm / 5:
            own, tumbling = (float(travel @ each / (travel @ travel)) for each in (middle, skew))
            # The outline of a rolling fruit sways, and a pear's more than an orange's. That is not slip.
            sway_mm = 0.02 * track.diameter_mm * max(1, math.sqrt(SWAY_SIGHTINGS / len(usual)))
            doubt = float(np.std(middle - own * travel) + sway_mm) / span_mm + abs(tumbling)
            self._slips.append(own)
            slip += (own - slip) ** 3 / ((own - slip) ** 2 + (2 * doubt) ** 2)
        return Course(mean_travel, mean_travel - mean_middle, min(slip, MOST_SLIP))

    def _reach_mm(self, track: Track) -> float:
        """How far from the picture's middle it is wholly in view."""
        return (self._length_mm - track.last.length_mm) / 2

    def _chances(self, track: Track) -> int:
        """The frames that should have shown it."""
        middle_mm, reach_mm = track.last.middle_mm, self._reach_mm(track)
        return bisect(self._frames_mm, middle_mm + reach_mm) - bisect(self._frames_mm, middle_mm - reach_mm)

    def _pairs(self, sightings: Sequence[Sighting]) -> list[tuple[Track, int]]:
        """Tracks and the sightings that may continue them, closest first."""
        if not sightings or not self.tracks:
            return []
        old, new = _places([track.last for track in self.tracks])[:, None], _places(sightings)
        along, across = np.abs(old - new)[..., :2].transpose(2, 0, 1)
        length, diameter = np.maximum(old, new)[..., 2:].transpose(2, 0, 1)
        gaps = np.hypot(along / np.maximum(length, diameter), across / diameter)
        near = np.argwhere(gaps < REACH)
        return [(self.tracks[row], index) for row, index in near[gaps[gaps < REACH].argsort()].tolist()]


def _lies_on(scrap: Sighting, fruit: Sighting) -> bool:
    apart_mm = math.hypot(scrap.middle_mm - fruit.middle_mm, scrap.across_mm - fruit.across_mm)
    return apart_mm < fruit.diameter_mm / 2


def _places(sightings: Sequence[Sighting]) -> np.ndarray:
    return np.array(
        [(each.middle_mm, each.across_mm, each.length_mm, each.diameter_mm) for each in sightings]
    )
