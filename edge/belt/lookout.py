"""Watching a belt: how far it has run, and where each fruit on it is."""

import cv2
import numpy as np

from edge.belt.background import Background
from edge.belt.bare import BareBeltFinder
from edge.belt.landmarks import Landmarks
from edge.belt.layout import Layout
from edge.belt.motion import Pattern
from edge.belt.odometer import Odometer
from edge.belt.repeats import Repeats
from edge.belt.scenery import Scenery
from edge.belt.settings import BeltSettings
from edge.belt.tracker import Sighting, Tracker
from edge.errors import RipelineError
from edge.fruit import PICTURE_MARGIN, Box, Frame
from edge.vision.finder import Find, Finder

LONGEST_GAP_S = 0.5  # between frames; after a longer one, where the belt has got to is a guess

BACKWARDS = "The belt runs backwards; check [belt] direction, and the order of an encoder's two pins"
NO_ENCODER = "The belt moves and the encoder does not; check its wheel and its wires"


class Lookout:
    """For each frame call `measure`, and then `sight` if it is fresh. Boxes are in the strip's pixels."""

    def __init__(self, belt: BeltSettings, first: Frame, taught: Finder | None = None) -> None:
        """Without a `taught` finder, fruit are whatever differs from the bare belt."""
        self.layout = layout = Layout(belt, first.rgb.shape)
        self.strip = layout.strip(first.rgb)
        self.small = layout.thumbnail(self.strip)
        self._still: Scenery | Background
        if taught:
            self._still, self.finder = Scenery(layout, self.small), taught
        else:
            self._still = Background(layout, self.small)
            self.finder = BareBeltFinder(layout, self._still)
        self.odometer = Odometer(belt.speed_mm_s, first.seconds)
        self.tracker = Tracker(layout.length_mm)
        self.fresh = True  # else the camera has sent this frame before
        self.elapsed_s = 0.0  # since the fresh frame before
        self._repeats = Repeats(self.small, first.seconds)
        self._landmarks = Landmarks(layout, layout.running_right(self.small))
        self._frame_at = first.seconds
        self._drive_fault: str | None = None
        self._encoder_zero_mm: float | None = None
        self._witness: Odometer | None = None

    @property
    def fault(self) -> str | None:
        """Why nothing can be followed just now, in words for the operator."""
        return self._repeats.fault or self._still.fault or self._drive_fault

    @property
    def lost_sight(self) -> bool:
        return self.fault is not None or self.elapsed_s > LONGEST_GAP_S

    def measure(self, frame: Frame, encoder_mm: float | None = None) -> None:
        if frame.rgb.shape != self.layout.frame_shape:
            raise RipelineError(
                "the camera changed its picture's size, and so the scale; start the station again"
            )
        strip, before = self.layout.strip(frame.rgb), self.odometer.reading
        small = self.layout.thumbnail(strip)
        gap_s, self._frame_at = frame.seconds - self._frame_at, frame.seconds
        at_speed = self.odometer.at_speed if encoder_mm is None else self._encoder_runs(encoder_mm)
        self.fresh = not self._repeats.is_repeat(small, frame.seconds, at_speed)
        if not self.fresh:
            return
        self.elapsed_s, self.strip, self.small = frame.seconds - before.seconds, strip, small
        self._still.compare(small, frame.seconds)
        if self._still.fault or gap_s > LONGEST_GAP_S:
            self.odometer.start_afresh()

        if encoder_mm is not None:
            self._count(encoder_mm, frame.seconds)
        elif self._still.fault:
            self.odometer.coast(frame.seconds)
        else:
            self._watch(self.odometer, frame.seconds)
        if self.odometer.reading.mm - self.odometer.mm > self.layout.length_mm / 2:
            self._drive_fault, self._encoder_zero_mm = BACKWARDS, None
            self.odometer.start_afresh()
        elif self.odometer.reading.mm > before.mm and self.odometer.reading.mm_s:
            self._drive_fault = None
        if self.elapsed_s and not self._still.fault:
            self._still.learn(small, self.elapsed_s, self.odometer.reading.mm - before.mm)

    def sight(self) -> list[Sighting]:
        """Find the fruit in this frame, and follow those that are wholly in view."""
        sightings = [self._sighting(find) for find in self.finder.find(self.strip)]
        sightings = [each for each in sightings if each.diameter_mm >= self.layout.smallest_mm]
        whole = list(filter(self._is_whole, sightings))
        self.tracker.update(whole, self.odometer.mm)
        self._landmarks.note(whole)
        return sightings

    def picture(self, box: Box) -> tuple[np.ndarray, Box]:
        """Of a fruit with its margin, and where that lies."""
        frame = box.around(PICTURE_MARGIN, self.strip.shape)
        return frame.of(self.strip).copy(), frame

    def _encoder_runs(self, encoder_mm: float) -> bool:
        """Whether it has counted enough, since the last fresh frame, to move a fruit that is well in view."""
        if self._encoder_zero_mm is None:
            return False
        travel_mm, reach_mm = self.odometer.mm, self.layout.length_mm / 3
        moved = encoder_mm - self._encoder_zero_mm - travel_mm > self.layout.mm_per_thumbnail_px
        visible = (track for track in self.tracker.tracks if track.visible)
        return moved and any(abs(track.past_mm(travel_mm)) < reach_mm for track in visible)

    def _count(self, encoder_mm: float, seconds: float) -> None:
        """A broken encoder reads as a stopped belt, so the picture is asked whenever it says so."""
        if self._encoder_zero_mm is None:
            self._encoder_zero_mm = encoder_mm - self.odometer.reading.mm_at(seconds)
        self.odometer.count(encoder_mm - self._encoder_zero_mm, seconds)
        if self.odometer.reading.mm_s or self._still.fault:
            self._witness = None
            return
        witness = self._witness = self._witness or Odometer(0, seconds)
        self._watch(witness, seconds)
        moving = witness.reading.mm_s > 0 and seconds - witness.seen_at < LONGEST_GAP_S
        if self._drive_fault != BACKWARDS:
            self._drive_fault = NO_ENCODER if moving and witness.mm > self.layout.length_mm / 2 else None

    def _watch(self, odometer: Odometer, seconds: float) -> None:
        layout, scale = self.layout, self.layout.mm_per_thumbnail_px
        small = layout.running_right(self.small)
        self._landmarks.advance(small, odometer.reading.mm_s * self.elapsed_s / scale)
        grey, still = (
            cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for rgb in (small, layout.running_right(self._still.rgb))
        )
        if isinstance(self._still, Background):
            foreground = layout.running_right(self._still.foreground)
        else:
            foreground = self._landmarks.foreground()
        pattern = Pattern.of(cv2.subtract(grey, still, dtype=cv2.CV_32F), foreground)
        odometer.watch(pattern, seconds, scale, self._landmarks.moved_px() if pattern.repeats else None)

    def _sighting(self, find: Find) -> Sighting:
        assert find.mask is not None
        box, moments, (height, width) = find.box, cv2.moments(find.mask), find.mask.shape
        x, y = (
            (moments["m10"] / moments["m00"] + 0.5) / width,
            (moments["m01"] / moments["m00"] + 0.5) / height,
        )
        heart_mm, across_mm = self.layout.place_mm(box.left + x * box.width, box.top + y * box.height)
        back_mm, front_mm = self.layout.ends_mm(box)
        skew_mm = heart_mm - (back_mm + front_mm) / 2
        place = self.odometer.mm, heart_mm - skew_mm / 2, across_mm
        return Sighting(*place, front_mm - back_mm, find.diameter_px * self.layout.mm_per_px, find, skew_mm)

    def _is_whole(self, sighting: Sighting) -> bool:
        back_mm, front_mm = self.layout.ends_mm(sighting.box)
        slack = 2 if self.finder.taught else 0.5  # a network's box may stop short of the picture's end
        return max(-back_mm, front_mm) < self.layout.length_mm / 2 - slack * self.layout.mm_per_thumbnail_px
