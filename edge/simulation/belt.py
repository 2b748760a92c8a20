"""A drawn belt, with the truth about every fruit on it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from edge.fruit import Frame
from edge.hardware.clock import Clock
from edge.simulation.drawing import SKINS, DrawnFruit

WIDTH, HEIGHT, FPS, MM_PER_PX = 480, 240, 30, 0.75


@dataclass(frozen=True)
class Passenger:
    label: str
    middle_mm: float  # the belt's travel when it is at the middle of the picture
    across_px: float
    diameter_mm: float
    drawing: DrawnFruit


class DrawnBelt:
    def __init__(self, count: int, speed_mm_s: float = 400, pitch_mm: float = 80, seed: int = 0) -> None:
        rng = np.random.default_rng(seed)
        self.speed_mm_s = speed_mm_s
        self.passengers = [
            Passenger(
                label,
                WIDTH * MM_PER_PX * 0.7 + index * pitch_mm + rng.uniform(-5, 5),
                HEIGHT / 2 + rng.uniform(-30, 30),
                rng.uniform(42, 56),
                DrawnFruit.random(SKINS[label], rng),
            )
            for index, label in enumerate(map(str, rng.choice(list(SKINS), count)))
        ]
        weave = cv2.GaussianBlur(rng.normal(0, 16, (HEIGHT, 4 * WIDTH)), (0, 0), 1.5)
        self._surface = (weave[..., None] + (44, 84, 132)).astype(np.uint8)

    def picture(self, seconds: float) -> np.ndarray:
        travel_mm = self.speed_mm_s * seconds
        rgb = self._surface.take(np.arange(WIDTH) - round(travel_mm / MM_PER_PX), axis=1, mode="wrap")
        for fruit in self.passengers:
            past_mm = travel_mm - fruit.middle_mm
            x, diameter = WIDTH / 2 + past_mm / MM_PER_PX, fruit.diameter_mm / MM_PER_PX
            fruit.drawing.paint(rgb, x, fruit.across_px, diameter, turned=past_mm / fruit.diameter_mm)
        return rgb

    def frames(self, clock: Clock) -> Iterator[Frame]:
        start = clock.now()
        for seconds in self._moments():
            clock.sleep_until(start + seconds)
            yield Frame(self.picture(seconds), start + seconds)

    def film(self, path: Path) -> None:
        video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), FPS, (WIDTH, HEIGHT))
        for seconds in self._moments():
            video.write(cv2.cvtColor(self.picture(seconds), cv2.COLOR_RGB2BGR))
        video.release()

    def _moments(self) -> list[float]:
        last_mm = self.passengers[-1].middle_mm + WIDTH * MM_PER_PX
        return np.arange(0, last_mm / self.speed_mm_s, 1 / FPS).tolist()
