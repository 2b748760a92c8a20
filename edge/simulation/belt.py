"""A drawn belt, with the truth about every fruit on it."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import cv2
import numpy as np

from edge.belt.settings import Direction
from edge.fruit import Frame
from edge.hardware.clock import Clock
from edge.simulation.drawing import SKINS, DrawnFruit, Paintable
from edge.simulation.drive import Drive
from edge.simulation.surfaces import CARRIERS, Surface, finished

MM_PER_PX = 0.75

Kind = Callable[[np.random.Generator], Paintable]


@dataclass(frozen=True)
class Passenger:
    label: str
    middle_mm: float  # the belt's travel when it is at the middle of the picture
    lane: int
    across_mm: float
    diameter_mm: float
    slip: float  # the share of the belt's travel that it loses
    drawing: Paintable

    def travel_at(self, past_mm: float) -> float:
        """The belt's travel when it is this far beyond the picture's middle."""
        return self.middle_mm + past_mm / (1 - self.slip)


@dataclass(frozen=True)
class DrawnBelt:
    """As it comes, an easy belt. Each further field adds one of the troubles of a real one."""

    count: int
    speed_mm_s: float = 400
    pitch_mm: float = 80  # from one fruit to the next in a lane
    seed: int = 0

    kinds: Mapping[str, Kind] = field(
        default_factory=lambda: {name: partial(DrawnFruit.random, skin) for name, skin in SKINS.items()}
    )
    diameters_mm: tuple[float, float] = (42, 56)
    lanes: int = 1
    wander: float = 0.125  # of a lane's width, either side of its middle
    first_at: float = -0.7  # where the first fruit starts, in pictures from the middle
    touching: float = 0  # the share of fruit that lie against the one ahead
    slip: float = 0  # at most
    jitter_mm: float = 0

    swing: float = 0  # of the speed, either way
    stops: tuple[tuple[float, float], ...] = ()  # from and until, in seconds
    braking_s: float = 0.2

    colour: tuple[int, int, int] = (44, 84, 132)
    weave: float = 16
    surface: Surface = "plain"
    shadow: float = 0
    light_swing: float = 0

    direction: Direction = "right"
    size_px: tuple[int, int] = (480, 240)  # along the belt and across it
    mm_per_px: float = MM_PER_PX
    fps: float = 30
    exposure_s: float = 0
    grain: float = 0
    run_on_mm: float = 0  # filmed after the last fruit has left

    @cached_property
    def passengers(self) -> list[Passenger]:
        """In the order in which they pass."""
        rng, (length_mm, width_mm) = (
            np.random.default_rng(self.seed),
            np.multiply(self.size_px, self.mm_per_px),
        )
        passengers: list[Passenger] = []
        for index, label in enumerate(rng.choice(list(self.kinds), self.count).tolist()):
            lane = index % self.lanes + 1
            middle_mm = -self.first_at * length_mm + self.pitch_mm * (
                index / self.lanes + rng.uniform(-1, 1) / 16
            )
            across_mm = (lane - 0.5 + rng.uniform(-self.wander, self.wander)) * width_mm / self.lanes
            if self.surface in CARRIERS:
                middle_mm, across_mm = -self.first_at * length_mm + self.pitch_mm * index, width_mm / 2
            diameter_mm, slip = rng.uniform(*self.diameters_mm), self.slip and rng.uniform(0, self.slip)
            ahead = index - self.lanes
            if self.touching and ahead >= 0 and rng.random() < self.touching:
                leader = passengers[ahead]
                apart_mm, bearing = 0.98 * (leader.diameter_mm + diameter_mm) / 2, rng.uniform(-0.2, 0.2)
                middle_mm = leader.middle_mm + apart_mm * math.cos(bearing)
                across_mm, slip = leader.across_mm + apart_mm * math.sin(bearing), leader.slip
            passengers.append(
                Passenger(label, middle_mm, lane, across_mm, diameter_mm, slip, self.kinds[label](rng))
            )
        return sorted(passengers, key=lambda fruit: fruit.middle_mm)

    @cached_property
    def drive(self) -> Drive:
        return Drive(self.speed_mm_s, self.swing, self.stops, self.braking_s)

    def picture(self, seconds: float) -> np.ndarray:
        travel_mm, length = self.drive.mm_at(seconds), self.size_px[0]
        rgb = self._surface.take(np.arange(length) - round(travel_mm / self.mm_per_px), axis=1, mode="wrap")
        spots = list(self._spots(travel_mm, seconds))
        if self.shadow:
            shade = np.zeros(rgb.shape[:2], np.uint8)
            for _, x, y, size, _ in spots:
                cv2.circle(
                    shade, (round(x + size / 12), round(y + size / 12)), round(size / 2), 1, cv2.FILLED
                )
            cv2.copyTo(cv2.convertScaleAbs(rgb, alpha=1 - self.shadow), shade, rgb)
        for drawing, *spot in spots:
            drawing.paint(rgb, *spot)

        if (blur_px := round(self.drive.mm_s_at(seconds) * self.exposure_s / self.mm_per_px)) > 1:
            rgb = cv2.blur(rgb, (blur_px | 1, 1))
        if self.light_swing:  # warmer as it brightens
            drift = self.light_swing * math.sin(2 * math.pi * seconds / 7)
            rgb = cv2.transform(rgb, np.diag(1 + drift * np.array([1.1, 1, 0.9])))
        if self.grain:
            rgb = cv2.add(rgb, self._grains[round(seconds * self.fps) % len(self._grains)], dtype=cv2.CV_8U)
        rgb = cv2.flip(rgb, 1) if self.direction in ("left", "up") else rgb
        return cv2.transpose(rgb) if self.direction in ("up", "down") else rgb

    def frames(self, clock: Clock) -> Iterator[Frame]:
        """As from a camera that keeps only its newest frame for a station that is busy."""
        start = clock.now()
        for seconds in self.moments():
            if seconds == 0 or clock.now() < start + seconds + 1 / self.fps:
                clock.sleep_until(start + seconds)
                yield Frame(self.picture(seconds), start + seconds)

    def film(self, path: Path) -> None:
        video = cv2.VideoWriter(
            str(path), cv2.VideoWriter.fourcc(*"mp4v"), self.fps, self.picture(0).shape[1::-1]
        )
        for seconds in self.moments():
            video.write(cv2.cvtColor(self.picture(seconds), cv2.COLOR_RGB2BGR))
        video.release()

    def moments(self) -> list[float]:
        last_mm = self.passengers[-1].middle_mm + self.size_px[0] * self.mm_per_px + self.run_on_mm
        return np.arange(0, self.drive.seconds_at(last_mm), 1 / self.fps).tolist()

    def _spots(
        self, travel_mm: float, seconds: float
    ) -> Iterator[tuple[Paintable, float, float, float, float]]:
        """Each fruit near the picture, its centre and diameter in pixels, and how far it has rolled."""
        length, scale = self.size_px[0], self.mm_per_px
        for index, fruit in enumerate(self.passengers):
            past_mm = (travel_mm - fruit.middle_mm) * (1 - fruit.slip)
            if abs(past_mm) < length * scale / 2 + 4 * fruit.diameter_mm:
                x = past_mm + self.jitter_mm * math.sin(40 * seconds + index)
                y = fruit.across_mm + self.jitter_mm * math.sin(29 * seconds + index)
                yield (
                    fruit.drawing,
                    length / 2 + x / scale,
                    y / scale,
                    fruit.diameter_mm / scale,
                    past_mm / fruit.diameter_mm,
                )

    @cached_property
    def _surface(self) -> np.ndarray:
        loop_px, pitch_px = 4 * self.size_px[0], self.pitch_mm / self.mm_per_px
        if self.surface in CARRIERS:
            loop_px = round(math.ceil(loop_px / pitch_px) * pitch_px)
        noise = np.random.default_rng(self.seed).normal(0, self.weave, (self.size_px[1], loop_px))
        weave = (cv2.GaussianBlur(noise, (0, 0), 1.5)[..., None] + self.colour).clip(0, 255).astype(np.uint8)
        loop = finished(self.surface, weave, self.mm_per_px, self.pitch_mm, self.seed)
        first_place_px = round((0.5 + self.first_at) * self.size_px[0])
        return np.roll(loop, first_place_px, axis=1) if self.surface in CARRIERS else loop

    @cached_property
    def _grains(self) -> np.ndarray:
        shape = 7, self.size_px[1], self.size_px[0], 3
        return np.random.default_rng(self.seed).normal(0, self.grain, shape).round().astype(np.int8)
