"""From frames of a belt to graded fruit, each with its gate and its place on the belt."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from edge.belt.background import BeltFinder
from edge.belt.odometer import Odometer
from edge.belt.routing import choose_gate
from edge.belt.settings import BeltSettings
from edge.belt.tracker import LEAST_SIGHTINGS, Sighting, Track, Tracker
from edge.fruit import Box, Frame, Fruit
from edge.hardware.clock import Clock
from edge.hardware.messages import Reading
from edge.hardware.settings import Gate
from edge.model.grader import Grader
from edge.records.recorder import Entry
from edge.vision.crop import thumbnail
from edge.vision.finder import Find

THUMBNAIL_PX = 160
VIEWS = 3
NOTICE_S = 0.15  # how long before its nearest gate a fruit must be decided
_TURNS = {"left": cv2.ROTATE_180, "up": cv2.ROTATE_90_CLOCKWISE, "down": cv2.ROTATE_90_COUNTERCLOCKWISE}


@dataclass(frozen=True)
class Sorted:
    entry: Entry
    gate: Gate | None
    middle_mm: float  # what the odometer reads as its centre passes the picture's middle


class Sorter:
    """For each frame call `measure`, pass its reading to the gates at once, then call `sort`."""

    def __init__(self, grader: Grader, belt: BeltSettings, gates: Sequence[Gate], clock: Clock) -> None:
        self._grader, self._belt, self._gates, self._clock = grader, belt, gates, clock
        self._tracker = Tracker()
        self._finder: BeltFinder | None = None
        self.reading = Reading(0.0, 0.0, belt.speed_mm_s)

    def measure(self, frame: Frame) -> Reading:
        turn = _TURNS.get(self._belt.direction)
        self._rgb = frame.rgb if turn is None else cv2.rotate(frame.rgb, turn)
        self._small = thumbnail(self._rgb, THUMBNAIL_PX)
        self._length_mm = self._rgb.shape[1] * self._belt.mm_per_px
        self._mm_per_px = self._length_mm / self._small.shape[1]
        if self._finder is None:
            self._finder = BeltFinder(self._small)
            self._odometer = Odometer(self._mm_per_px, self._belt.speed_mm_s, frame.seconds)
        self.reading = self._odometer.update(self._small, self._finder.backdrop.rgb, frame.seconds)
        return self.reading

    def sort(self, frame: Frame) -> list[Sorted]:
        assert self._finder is not None
        whole = [
            f for f in self._finder.find(self._small) if f.box.left > 0 and f.box.right < self._small.shape[1]
        ]
        self._tracker.update([self._sighting(find) for find in whole])
        for track in self._open_tracks():
            spaced = self.reading.mm - track.looked_at_mm >= self._length_mm / (VIEWS + 1)
            if track.visible and spaced and len(track.views) < VIEWS:
                find = self._finder.backdrop.outline(self._rgb, track.last.find)
                track.views.append(self._grader.look(self._rgb, find))
                track.picture = _pixels(self._rgb, find.box)
                track.looked_at_mm = self.reading.mm

        gates_mm = [g.distance_mm - self.reading.mm_s * (NOTICE_S + g.lead_ms / 1000) for g in self._gates]
        due_mm = self.reading.mm - min([self._length_mm / 2, *gates_mm])
        done = [self._close(t) for t in self._open_tracks() if t.views and t.last.middle_mm <= due_mm]
        self._tracker.forget_before(self.reading.mm - self._length_mm)
        return done

    def finish(self) -> list[Sorted]:
        """The fruit still in view when the frames end."""
        return [self._close(track) for track in self._open_tracks() if track.views]

    def in_view(self) -> list[tuple[Box, Fruit | None]]:
        return [
            (self._box(t), self._grade(t) if t.views else None) for t in self._tracker.tracks if t.visible
        ]

    def _open_tracks(self) -> list[Track]:
        return [
            track for track in self._tracker.tracks if not track.done and track.sightings >= LEAST_SIGHTINGS
        ]

    def _sighting(self, find: Find) -> Sighting:
        box = find.box
        past_middle_mm = (box.left + box.right) / 2 * self._mm_per_px - self._length_mm / 2
        across_mm = (box.top + box.bottom) / 2 * self._mm_per_px
        diameter_mm = 2 * math.sqrt(find.area_px / math.pi) * self._mm_per_px
        return Sighting(self.reading.mm - past_middle_mm, across_mm, diameter_mm, find)

    def _box(self, track: Track) -> Box:
        scale = self._mm_per_px / self._belt.mm_per_px
        return track.last.find.box.scaled(scale, scale)

    def _grade(self, track: Track) -> Fruit:
        return replace(self._grader.decide(track.views, self._box(track)), diameter_mm=track.last.diameter_mm)

    def _close(self, track: Track) -> Sorted:
        track.done = True
        fruit = self._grade(track)
        gate = choose_gate(fruit, None, self._gates, self._grader.thresholds.unsure)
        return Sorted(Entry(fruit, track.picture, len(track.views)), gate, track.last.middle_mm)


def _pixels(rgb: np.ndarray, box: Box) -> np.ndarray:
    return rgb[box.top : box.bottom, box.left : box.right].copy()
