"""A station's camera and lights, working together."""

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from functools import partial

import numpy as np

from edge.errors import RipelineError
from edge.fruit import Frame
from edge.hardware.cameras.driver import LED_KELVIN, Driver
from edge.hardware.cameras.feed import Feed, open_driver
from edge.hardware.cameras.metering import Steadiness, meter
from edge.hardware.cameras.recording import Picture, play, stills
from edge.hardware.cameras.settings import Exposure
from edge.hardware.clock import Clock
from edge.hardware.gatekeeper import STALE_S
from edge.hardware.messages import Switch
from edge.hardware.outputs import Outputs
from edge.station.config import Station

MOST_BLUR_MM = 2.0
SETTLING_FRAMES = 8  # a camera that has just opened takes several to apply the gains that it was given


class Eye:
    """Where the light is steady, the camera is metered once and then held, also when it is reopened."""

    def __init__(
        self, station: Station, outputs: Outputs, clock: Clock, held: Exposure | None = None
    ) -> None:
        """`held` is the exposure that calibration found. The station file's own values come first."""
        assert station.camera is not None
        self._station, self._camera, self._outputs, self._clock = station, station.camera, outputs, clock
        self.held = held and self._camera.over(held)
        self._feed: Feed | None = None
        self._stills: Iterator[Picture] = iter(())

    @property
    def fault(self) -> str | None:
        return self._feed.fault if self._feed else None

    @property
    def awake(self) -> bool:
        return self._feed is not None

    def lights(self, on: bool) -> None:
        for light in self._station.lights:
            self._outputs.send(Switch(light.pin, light.brightness if on else 0))

    def watch(self) -> Generator[Frame | None, None, None]:
        """Every frame, under the lights, until a recording ends. None when one is overdue."""
        self.lights(True)
        if not self._camera.is_live:
            with closing(play(self._camera, self._clock)) as frames:
                yield from frames
            return
        while True:
            yield self.glance(STALE_S)

    def glance(self, wait_s: float) -> Frame | None:
        """A live camera's next frame, in whatever light there is."""
        self._feed = self._feed or Feed(self._open)
        return self._feed.next(wait_s)

    def shot(self, while_waiting: Callable[[], object] = lambda: None) -> Frame:
        """A frame exposed after the lights have come on and settled, never one from a buffer."""
        lit = self._clock.now()
        settled = lit + (self._station.handheld.settle_ms / 1000 if self._station.lights else 0)
        self.lights(True)
        try:
            if self._camera.is_live:
                return self._fresh(lit, settled, while_waiting)
            self._clock.sleep_until(settled)
            return Frame(self._next_still(), settled)
        finally:
            self.lights(False)

    def meter(self, level: float | None = None) -> Exposure:
        """With `level`, a grey card fills the picture, and is made that bright."""
        camera, belt = self._camera, self._station.belt
        longest_ms = min(900 / camera.fps, 1000 * MOST_BLUR_MM / belt.speed_mm_s if belt else np.inf)
        # Left to itself, a camera would take a blue belt for blue light.
        given = camera.over(Exposure() if level else Exposure(white_kelvin=LED_KELVIN))
        self.held = meter(partial(open_driver, camera), given, longest_ms, level)
        return self.held

    def rest(self) -> None:
        if self._feed:
            self._feed.close()
            self._feed = None

    close = rest

    def _open(self) -> Driver:
        if not self._station.steady_light:
            return open_driver(self._camera, self._camera)
        with ExitStack() as on_failure:
            camera = on_failure.enter_context(closing(open_driver(self._camera, self.held or self.meter())))
            for _ in range(SETTLING_FRAMES):
                camera.read()
            on_failure.pop_all()
        return camera

    def _fresh(self, lit: float, settled: float, while_waiting: Callable[[], object]) -> Frame:
        steadiness = None
        while True:
            frame = self.glance(STALE_S)
            if frame is None and (fault := self.fault):
                if not self.held:  # it would go on to be metered in the dark
                    self.rest()
                raise RipelineError(fault)
            if frame and frame.seconds > lit:
                steadiness = steadiness or Steadiness((self._feed and self._feed.woke) or frame.seconds)
                steady = self._station.steady_light or steadiness.reached(frame)
                if steady and frame.seconds - 0.5 / self._camera.fps >= settled:
                    return frame
            while_waiting()

    def _next_still(self) -> np.ndarray:
        if (picture := next(self._stills, None)) is None:
            self._stills = stills(self._camera)
            picture = next(self._stills)
        return picture()
