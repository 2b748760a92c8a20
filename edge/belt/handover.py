"""The last word on each fruit: when it is decided, which gate it takes, and where that will find it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from edge.belt.layout import Layout
from edge.belt.routing import choose_gate
from edge.belt.settings import BeltSettings
from edge.belt.tracker import Sighting, Snapshot, Track, Tracker
from edge.fruit import Fruit, GradedFruit
from edge.hardware.settings import Gate
from edge.measures import DIAMETER
from edge.model.decision import telling_view
from edge.model.grader import Grader
from edge.vision.sizes import CUT_OFF, is_cut_off

NO_TIME = "there was no time to look at it: slow the belt, or use a lighter model"
TOO_FEW_SIDES = "there was time to see it from too few sides: slow the belt, or use a lighter model"
TOUCHING = "its gate would also take a fruit that goes elsewhere: space the fruit out, or shorten the pulse"


@dataclass(frozen=True)
class Sorted:
    graded: GradedFruit
    gate: Gate | None
    middle_mm: float  # the odometer reads this plus the gate's distance as the fruit reaches the gate


@dataclass(frozen=True)
class Handover:
    grader: Grader
    layout: Layout
    tracker: Tracker
    gates: Sequence[Gate]
    belt: BeltSettings

    def deadline_mm(self, track: Track, mm_s: float, notice_s: float) -> float:
        """How far past the picture's middle it may get undecided."""
        gates = [
            gate.distance_mm - mm_s * (notice_s + gate.lead_ms / 1000) for gate in self._gates_for(track)
        ]
        return min([(self.layout.length_mm - track.last.length_mm) / 2, *gates])

    def send(self, tracks: Sequence[Track], mm_s: float) -> list[Sorted]:
        return [self._close(track, mm_s) for track in sorted(tracks, key=lambda track: track.last.middle_mm)]

    def miss(self, track: Track, why: str) -> Sorted:
        track.done, track.fruit, sighting = True, None, track.last
        inside = not is_cut_off(sighting.find, self.layout.strip_shape, traced=False)
        size = {DIAMETER: track.diameter_mm} if inside else {}
        fruit = Fruit("", 0.0, "unsure", self.layout.in_frame(sighting.box), {}, why, size)
        return Sorted(GradedFruit(fruit, views=0, lane=self._lane(track)), None, sighting.middle_mm)

    def _close(self, track: Track, mm_s: float) -> Sorted:
        course, track.final = self.tracker.close(track), True
        if (fruit := self._graded(track)) is None:
            return self.miss(track, NO_TIME)
        gate = self._gate(track, fruit)
        neighbours = [other for other in self.tracker.tracks if self._are_neighbours(track, other, mm_s)]
        for other in neighbours:
            other.final = other.fruit is not None
        if crowded := not all(self._agree(track, other, mm_s) for other in neighbours):
            fruit = replace(fruit, status="unsure", advice=TOUCHING)
            gate = self._gate(track, fruit)
        if self._missed_a_side(track) or not track.traced_mm:
            fruit = replace(fruit, advice=fruit.advice or (TOO_FEW_SIDES if track.traced_mm else CUT_OFF))
        touching = crowded or any(self._touch(track.last, other.last) for other in neighbours)
        snapshot, pin = self._snapshot(track), gate.pin if gate else None
        graded = GradedFruit(
            fruit,
            snapshot.rgb,
            len(track.views),
            self._lane(track),
            touching,
            pin,
            blemish_outlines=snapshot.blemish_outlines,
        )
        distance_mm = gate.distance_mm if gate else 0.0
        return Sorted(graded, gate, course.travel_at(distance_mm) - distance_mm)

    def _are_neighbours(self, track: Track, other: Track, mm_s: float) -> bool:
        """Whether some gate could take both with one pulse."""
        shared = (gate for gate in self._gates_for(track) if _reaches(gate, track.last, other.last, mm_s))
        near = other is not track and any(gate.lane in (None, self._lane(other)) for gate in shared)
        return near and (other.final or self.tracker.may_be_fruit(other))

    def _agree(self, first: Track, second: Track, mm_s: float) -> bool:
        """Whether neither's gate would take the other where it does not belong."""
        a, b = (self._gate(track, self._graded(track)) for track in (first, second))
        return all(
            gate is None
            or (theirs is not None and theirs.pin == gate.pin)
            or gate.lane not in (None, self._lane(other))
            or not _reaches(gate, first.last, second.last, mm_s)
            for gate, other, theirs in ((a, second, b), (b, first, a))
        )

    def _touch(self, a: Sighting, b: Sighting) -> bool:
        apart_mm = math.hypot(a.middle_mm - b.middle_mm, a.across_mm - b.across_mm)
        same_lane = self.layout.lane(a.across_mm) == self.layout.lane(b.across_mm)
        return same_lane and apart_mm - (a.diameter_mm + b.diameter_mm) / 2 < self.belt.tolerance_mm

    def _graded(self, track: Track) -> Fruit | None:
        """Damage that was seen is certain. That there is none is not, if a side went unseen."""
        if track.fruit is None:
            return None
        fruit, card = track.fruit.measured(track.sizes_mm), self.grader.card
        passed = fruit.status in ("ok", "unsure") and fruit.label not in card.defects
        if passed and card.looks_for_damage and self._missed_a_side(track):
            return replace(fruit, status="unsure", advice=fruit.advice or TOO_FEW_SIDES)
        return fruit

    def _missed_a_side(self, track: Track) -> bool:
        return track.hurried and len(track.views) < self.belt.views

    def _snapshot(self, track: Track) -> Snapshot:
        """The one that shows what is wrong with it, or else the one from nearest the picture's middle."""
        telling = track.fruit and telling_view(track.views, track.fruit, self.grader.card)
        pairs = zip(track.views, track.snapshots, strict=True)
        return min(pairs, key=lambda pair: (pair[0] is not telling, pair[1].off_middle_mm))[1]

    def _lane(self, track: Track) -> int:
        return self.layout.lane(track.last.across_mm)

    def _gates_for(self, track: Track) -> list[Gate]:
        return [gate for gate in self.gates if gate.lane in (None, self._lane(track))]

    def _gate(self, track: Track, fruit: Fruit | None) -> Gate | None:
        if fruit is None:
            return None
        return choose_gate(fruit, self._lane(track), self.gates, self.grader.thresholds.unsure)


def _reaches(gate: Gate, a: Sighting, b: Sighting, mm_s: float) -> bool:
    """A gate sweeps the whole width of its lane, however far apart two fruit lie across it."""
    return abs(a.middle_mm - b.middle_mm) < max(mm_s * gate.pulse_ms / 1000, (a.length_mm + b.length_mm) / 4)
