"""Watching a belt: how far it has run, and where each fruit on it is. Nothing here needs a model."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from edge.belt.background import Background
from edge.belt.layout import Layout
from edge.belt.motion import Pattern
from edge.belt.odometer import Odometer
from edge.belt.settings import BeltSettings
from edge.belt.shapes import fruit_shapes
from edge.belt.tracker import Sighting, Tracker
from edge.errors import RipelineError
from edge.fruit import Box, Frame
from edge.model.decision import View
from edge.vision.finder import Find

LONGEST_GAP_S = 0.5  # between frames; after a longer one, where the belt has got to is a guess
PICTURE_MARGIN = 0.2  # of belt around a fruit's picture, so that training finds the fruit again

BACKWARDS = "The belt runs backwards; check [belt] direction, and the order of an encoder's two pins"
NO_ENCODER = "The belt moves and the encoder does not; check its wheel and its wires"


class Lookout:
    """For each frame call `measure`, then `follow` with what was sighted. Boxes are in the strip's pixels."""

    def __init__(self, belt: BeltSettings, first: Frame, may_be_covered: bool = False) -> None:
        self.layout = Layout(belt, first.rgb.shape)
        self.strip = self.layout.strip(first.rgb)
        self.background = Background(self.layout, self.layout.thumbnail(self.strip), may_be_covered)
        self.odometer = Odometer(belt.speed_mm_s, first.seconds)
        self.tracker = Tracker(self.layout.length_mm)
        self.elapsed_s = 0.0  # since the frame before
        self._drive_fault: str | None = None
        self._encoder_zero_mm: float | None = None
        self._witness: Odometer | None = None

    @property
    def fault(self) -> str | None:
        """Why nothing can be followed just now, in words for the operator."""
        return self.background.fault or self._drive_fault

    @property
    def lost_sight(self) -> bool:
        return self.fault is not None or self.elapsed_s > LONGEST_GAP_S

    def measure(self, frame: Frame, encoder_mm: float | None = None) -> None:
        if frame.rgb.shape != self.layout.frame_shape:
            raise RipelineError(
                "the camera changed its picture's size, and so the scale; start the station again"
            )
        before = self.odometer.reading
        self.elapsed_s, self.strip = frame.seconds - before.seconds, self.layout.strip(frame.rgb)
        small = self.layout.thumbnail(self.strip)
        self.background.compare(small, frame.seconds)
        if self.background.fault or self.elapsed_s > LONGEST_GAP_S:
            self.odometer.start_afresh()

        if encoder_mm is not None:
            self._count(encoder_mm, small, frame.seconds)
        elif self.background.fault:
            self.odometer.coast(frame.seconds)
        else:
            self._watch(self.odometer, small, frame.seconds)
        if self.odometer.reading.mm - self.odometer.mm > self.layout.length_mm / 2:
            self._drive_fault, self._encoder_zero_mm = BACKWARDS, None
            self.odometer.start_afresh()
        elif self.odometer.reading.mm > before.mm and self.odometer.reading.mm_s:
            self._drive_fault = None
        if self.elapsed_s and not self.background.fault:
            self.background.learn(small, self.elapsed_s, self.odometer.reading.mm - before.mm)

    def against_belt(self) -> list[Sighting]:
        foreground = self.background.foreground
        scale = self.strip.shape[1] / foreground.shape[1], self.strip.shape[0] / foreground.shape[0]
        radius_px = self.layout.smallest_mm / 2 / self.layout.mm_per_thumbnail_px
        shapes = fruit_shapes(foreground, self.background.unlike, radius_px)
        return [self._sighting(shape, shape.box.scaled(*scale)) for shape in shapes]

    def detected(self, found: Sequence[tuple[Find, View]]) -> list[Sighting]:
        sightings = [self._sighting(find, find.box, view) for find, view in found]
        return [each for each in sightings if each.diameter_mm >= self.layout.smallest_mm]

    def follow(self, sightings: Sequence[Sighting]) -> None:
        self.tracker.update(list(filter(self._is_whole, sightings)), self.odometer.mm)

    def outline(self, sighting: Sighting) -> Find:
        """Traced at full size."""
        return self.background.backdrop.outline(self.strip, sighting.find)

    def around(self, box: Box, share: float) -> Box:
        margin, (height, width) = round(share * max(box.width, box.height)), self.strip.shape[:2]
        left, top = max(box.left - margin, 0), max(box.top - margin, 0)
        return Box(left, top, min(box.right + margin, width), min(box.bottom + margin, height))

    def picture(self, box: Box) -> np.ndarray:
        left, top, right, bottom = self.around(box, PICTURE_MARGIN)
        return self.strip[top:bottom, left:right].copy()

    def diameter_mm(self, area_px: float) -> float:
        return 2 * math.sqrt(area_px / math.pi) * self.layout.mm_per_px

    def _count(self, encoder_mm: float, small: np.ndarray, seconds: float) -> None:
        """A broken encoder reads as a stopped belt, so the picture is asked whenever it says so."""
        if self._encoder_zero_mm is None:
            self._encoder_zero_mm = encoder_mm - self.odometer.reading.mm_at(seconds)
        self.odometer.count(encoder_mm - self._encoder_zero_mm, seconds)
        if self.odometer.reading.mm_s or self.background.fault:
            self._witness = None
            return
        witness = self._witness = self._witness or Odometer(0, seconds)
        self._watch(witness, small, seconds)
        moving = witness.reading.mm_s > 0 and seconds - witness.seen_at < LONGEST_GAP_S
        if self._drive_fault != BACKWARDS:
            self._drive_fault = NO_ENCODER if moving and witness.mm > self.layout.length_mm / 2 else None

    def _watch(self, odometer: Odometer, small: np.ndarray, seconds: float) -> None:
        grey, bare = (cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for rgb in (small, self.background.backdrop.rgb))
        change = cv2.subtract(grey, bare, dtype=cv2.CV_32F)
        pattern = Pattern.of(*map(self.layout.running_right, (change, self.background.foreground)))
        odometer.watch(pattern, seconds, self.layout.mm_per_thumbnail_px)

    def _sighting(self, find: Find, box: Box, view: View | None = None) -> Sighting:
        x, y, filled = 0.5, 0.5, math.pi / 4  # a bare box is taken to hold an ellipse
        if find.mask is not None:
            moments, (height, width) = cv2.moments(find.mask), find.mask.shape
            area = moments["m00"]
            x, y = (moments["m10"] / area + 0.5) / width, (moments["m01"] / area + 0.5) / height
            filled = area / find.mask.size
        heart_mm, across_mm = self.layout.place_mm(box.left + x * box.width, box.top + y * box.height)
        back_mm, front_mm = self.layout.ends_mm(box)
        skew_mm = heart_mm - (back_mm + front_mm) / 2
        place = self.odometer.mm, heart_mm - skew_mm / 2, across_mm
        size = front_mm - back_mm, self.diameter_mm(filled * box.width * box.height)
        return Sighting(*place, *size, box, find, view, skew_mm)

    def _is_whole(self, sighting: Sighting) -> bool:
        back_mm, front_mm = self.layout.ends_mm(sighting.box)
        slack = 0.5 if sighting.view is None else 2  # a detector's box may stop short of the picture's end
        return max(-back_mm, front_mm) < self.layout.length_mm / 2 - slack * self.layout.mm_per_thumbnail_px
