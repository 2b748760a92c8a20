"""Letting a camera find its exposure, and then holding it there."""

from collections import deque
from collections.abc import Callable
from contextlib import closing

from edge.fruit import Frame
from edge.hardware.cameras.driver import Driver, Focusing
from edge.hardware.cameras.settings import Exposure

GAMMA = 2.2
WAKING_S = 0.5  # a camera's automatic modes have not begun to move before this
STEADY_FRAMES = 3
STEADY_WITHIN = 0.02
PATIENCE_S = 2.0
ROUNDS = 6

Open = Callable[[Exposure], Driver]


def brightness(frame: Frame) -> float:
    return max(float(frame.rgb[::8, ::8].mean()), 1.0)


class Steadiness:
    """Whether a camera has finished adjusting itself to what it sees."""

    def __init__(self, woke: float) -> None:
        self._woke = woke
        self._first: float | None = None
        self._levels: deque[float] = deque(maxlen=STEADY_FRAMES)

    def reached(self, frame: Frame) -> bool:
        """A scene that never holds still is taken as it is after a while."""
        self._first = frame.seconds if self._first is None else self._first
        self._levels.append(brightness(frame))
        if frame.seconds - self._first > PATIENCE_S:
            return True
        if isinstance(frame, Focusing) or frame.seconds < self._woke + WAKING_S:
            return False
        spread = max(self._levels) / min(self._levels) - 1
        return len(self._levels) == STEADY_FRAMES and spread <= STEADY_WITHIN


def meter(open_camera: Open, given: Exposure, longest_ms: float, level: float | None = None) -> Exposure:
    """Fill the blanks of `given`, for a picture as bright as `level` or as the camera would have it.

    What a camera says of its own exposure is only a first guess, which is then checked against its frames.
    """
    with closing(open_camera(given)) as camera:
        automatic_level = _steady_level(camera)
        held, most_gain = given.over(camera.exposure()), camera.most_gain
    if given.exposure_ms or held.exposure_ms is None:
        return held

    tradable = most_gain is not None and given.gain is None
    light = held.exposure_ms * ((held.gain or 1) if tradable else 1)  # milliseconds at the least gain
    for _ in range(ROUNDS):
        exposure_ms = min(light, longest_ms)
        gain = min(light / exposure_ms, most_gain or 1) if tradable else held.gain
        before, held = held, Exposure(exposure_ms=exposure_ms, gain=gain).over(held)
        with closing(open_camera(held)) as camera:
            shortfall = ((level or automatic_level) / _steady_level(camera)) ** GAMMA
        if 0.9 < shortfall < 1.1 or (shortfall > 1 and held == before and light > longest_ms):
            break
        light = exposure_ms * (gain if tradable and gain else 1) * min(max(shortfall, 1 / 8), 8)
    return held


def _steady_level(camera: Driver) -> float:
    frame = camera.read()
    steadiness = Steadiness(woke=frame.seconds)
    while not steadiness.reached(frame):
        frame = camera.read()
    return brightness(frame)
