"""The last word on each fruit: when it is decided, which gate it takes, and where that will find it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from edge.belt.layout import Layout
from edge.belt.routing import choose_gate
from edge.belt.tracker import Sighting, Track, Tracker
from edge.fruit import Fruit
from edge.hardware.settings import Gate
from edge.model.grader import Grader
from edge.records.recorder import Entry

NO_TIME = "there was no time to look at it: slow the belt, or use a lighter model"
TOUCHING = "it touches a fruit that goes elsewhere: space the fruit out, or shorten the pulse"


@dataclass(frozen=True)
class Sorted:
    entry: Entry
    gate: Gate | None
    middle_mm: float  # the odometer reads this plus the gate's distance as the fruit reaches the gate


@dataclass(frozen=True)
class Handover:
    grader: Grader
    layout: Layout
    tracker: Tracker
    gates: Sequence[Gate]
    tolerance_mm: float

    def deadline_mm(self, track: Track, mm_s: float, notice_s: float) -> float:
        """How far past the picture's middle it may get undecided."""
        gates = [
            gate.distance_mm - mm_s * (notice_s + gate.lead_ms / 1000) for gate in self._gates_for(track)
        ]
        return min([(self.layout.length_mm - track.last.length_mm) / 2, *gates])

    def send(self, tracks: Sequence[Track], mm_s: float) -> list[Sorted]:
        """Close these tracks, and with each any that no gate could part from it."""
        done = []
        for track in sorted(tracks, key=lambda track: track.last.middle_mm):
            if not track.done:
                bunch = [self._close(each) for each in self._bunch(track, mm_s)]
                done += bunch if len(bunch) == 1 else self._together(bunch)
        return done

    def miss(self, track: Track, why: str) -> Sorted:
        track.done, sighting = True, track.last
        box = self.layout.in_frame(sighting.box)
        fruit = Fruit("", 0.0, "unsure", box, {}, why, diameter_mm=track.diameter_mm)
        return Sorted(
            Entry(fruit, views=0, lane=self.layout.lane(sighting.across_mm)), None, sighting.middle_mm
        )

    def _close(self, track: Track) -> Sorted:
        course = self.tracker.close(track)
        if track.fruit is None:
            return self.miss(track, NO_TIME)
        fruit = replace(track.fruit, diameter_mm=track.diameter_mm)
        entry = Entry(fruit, track.picture, len(track.views), self.layout.lane(track.last.across_mm))
        gate = self._gate(entry)
        distance_mm = gate.distance_mm if gate else 0.0
        return Sorted(entry, gate, course.travel_at(distance_mm) - distance_mm)

    def _together(self, bunch: list[Sorted]) -> list[Sorted]:
        """One pulse would take them all, so unless they agree, none of them is sure of its gate."""
        agreed = len({each.gate.pin if each.gate else None for each in bunch}) == 1
        done = []
        for each in bunch:
            entry, gate = replace(each.entry, touching=True), each.gate
            if not agreed and entry.views:
                entry = replace(entry, fruit=replace(entry.fruit, status="unsure", advice=TOUCHING))
                gate = self._gate(entry)
            done.append(Sorted(entry, gate, each.middle_mm))
        return done

    def _bunch(self, track: Track, mm_s: float) -> list[Track]:
        pulse_mm = mm_s * max((gate.pulse_ms for gate in self._gates_for(track)), default=0) / 1000
        others = [other for other in self.tracker.tracks if other is not track and not other.done]
        bunch = [track]
        for member in bunch:  # grows as it is read
            near = [t for t in others if self._inseparable(member.last, t.last, pulse_mm)]
            bunch += filter(self.tracker.is_fruit, near)
            others = [other for other in others if other not in near]
        return bunch

    def _inseparable(self, a: Sighting, b: Sighting, pulse_mm: float) -> bool:
        along, across = abs(a.middle_mm - b.middle_mm), a.across_mm - b.across_mm
        if along >= max(pulse_mm, (a.length_mm + b.length_mm) / 4):
            return False
        gap_mm = math.hypot(along, across) - (a.diameter_mm + b.diameter_mm) / 2
        return gap_mm < self.tolerance_mm and self.layout.lane(a.across_mm) == self.layout.lane(b.across_mm)

    def _gates_for(self, track: Track) -> list[Gate]:
        lane = self.layout.lane(track.last.across_mm)
        return [gate for gate in self.gates if gate.lane in (None, lane)]

    def _gate(self, entry: Entry) -> Gate | None:
        return choose_gate(entry.fruit, entry.lane, self.gates, self.grader.thresholds.unsure)
