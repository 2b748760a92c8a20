"""How far the belt has travelled, from the picture or from an encoder."""

import statistics
from collections import deque
from dataclasses import replace
from typing import NamedTuple

from edge.belt.motion import BLUR_PX, Pattern
from edge.hardware.messages import Reading

SPEED_WINDOW_S = 0.08
RESTING_MM_S = 3
CREEPING_PX_S = 10  # any slower, and no key frame is old enough to show a move
GOOD_MATCH = 0.22  # enough to try no newer frame
BLIND_S, BLIND_FRAMES = 0.1, 3  # unseen for both, a braking belt may be a tolerance behind the guess
# Matching against an older frame keeps small errors from adding up.
KEY_FRAMES, KEY_EVERY_S, KEY_REACH = 5, 0.1, 0.3  # the last is a share of the picture's length


class _Key(NamedTuple):
    pattern: Pattern
    seconds: float
    mm: float


class Odometer:
    def __init__(self, speed_mm_s: float, seconds: float) -> None:
        self.reading = Reading(seconds, 0.0, speed_mm_s)  # for the gates: it never runs backwards
        self.mm = 0.0  # as measured, so it does if the belt rocks
        self.seen_at = seconds  # when the picture last showed where the belt is
        self._recent: deque[tuple[float, float]] = deque()
        self._keys: deque[_Key] = deque()
        self._previous: list[_Key] = []
        self._speeds: deque[float] = deque(maxlen=15)  # since it was first seen to move
        self._blind_frames = 0
        self.at_speed = False  # whether it was last seen running, and has not been seen to brake

    def count(self, mm: float, seconds: float) -> None:
        """Take a measured distance, such as an encoder's."""
        self._recent.append((seconds, mm))
        while len(self._recent) > 2 and self._recent[1][0] <= seconds - SPEED_WINDOW_S:
            self._recent.popleft()
        since, from_mm = self._recent[0]
        mm_s = (mm - from_mm) / (seconds - since) if seconds > since else self.reading.mm_s
        self.mm = mm
        self.reading = Reading(seconds, max(mm, self.reading.mm), mm_s * (mm_s > RESTING_MM_S))

    def coast(self, seconds: float) -> None:
        """With nothing to go by, the belt is taken to keep its speed."""
        # The last few speeds came from a sliver of fruit, or from a failing light.
        running = self._speeds and (self.reading.mm_s or self.at_speed)
        mm_s = statistics.median(self._speeds) if running else self.reading.mm_s
        self._recent = deque([(self.reading.seconds, self.mm)])
        self.count(self.mm + mm_s * (seconds - self.reading.seconds), seconds)
        self._blind_frames, self.at_speed = self._blind_frames + 1, False
        if self._blind_frames >= BLIND_FRAMES and seconds - self.seen_at > BLIND_S:
            self.reading = replace(self.reading, sure=False)

    def start_afresh(self) -> None:
        """For when earlier pictures no longer say where the belt is."""
        self.mm = self.reading.mm
        self._recent.clear()
        self._keys.clear()
        self._previous = []

    def watch(self, pattern: Pattern, seconds: float, mm_per_px: float, fruit_px: int | None = None) -> None:
        """`fruit_px` is roughly how far the fruit have moved since the last frame, if the pattern repeats."""
        length_mm, elapsed_s = pattern.length * mm_per_px, seconds - self.reading.seconds
        expected_mm = likeliest_mm = self.mm + self.reading.mm_s * elapsed_s
        if fruit_px is not None:
            likeliest_mm = self.mm + fruit_px * mm_per_px
        reach_mm = KEY_REACH * length_mm
        while len(self._keys) + len(self._previous) > 1 and abs(expected_mm - self._keys[0].mm) > reach_mm:
            self._keys.popleft()

        if found := self._locate(pattern, likeliest_mm, mm_per_px):
            key, mm = found
            while self._keys and self._keys[0].seconds < key.seconds:  # these no longer match
                self._keys.popleft()
            if abs(mm - expected_mm) > BLUR_PX * mm_per_px:  # the old speed was wrong: do not average it in
                just_seen = self.seen_at == self.reading.seconds
                self._recent = deque([(self.seen_at, self.mm) if just_seen else (key.seconds, key.mm)])
            moved_mm = mm - self.mm
            self.count(mm, seconds)
            self.seen_at, self._blind_frames = seconds, 0
            if self._speeds or mm - key.mm >= BLUR_PX * mm_per_px:
                self._speeds.append(self.reading.mm_s)
            self.at_speed = self._is_at_speed(moved_mm, elapsed_s, mm_per_px)
        else:
            self.coast(seconds)

        now = _Key(pattern, seconds, self.mm)
        newest = self._keys[-1] if self._keys else None
        is_key = not newest or seconds - newest.seconds > KEY_EVERY_S or self.mm - newest.mm > length_mm / 12
        if is_key:
            self._keys.append(now)
        if len(self._keys) > KEY_FRAMES:
            del self._keys[1]  # the oldest stays, or a resting belt would creep
        self._previous = [] if is_key else [now]

    def _is_at_speed(self, moved_mm: float, elapsed_s: float, mm_per_px: float) -> bool:
        """From full speed to nothing in one frame is not braking."""
        usual_mm_s = statistics.median(self._speeds or [0])
        if usual_mm_s <= CREEPING_PX_S * mm_per_px:
            return False
        return moved_mm > usual_mm_s * elapsed_s / 2 or (
            self.at_speed and moved_mm < usual_mm_s * elapsed_s / 12
        )

    def _locate(self, pattern: Pattern, expected_mm: float, mm_per_px: float) -> tuple[_Key, float] | None:
        """The oldest frame that clearly shows a move since, else the best, and where it puts the belt now."""
        running = bool(self._speeds) and self.reading.mm_s > CREEPING_PX_S * mm_per_px
        moves, rests = [], []
        for key in (*self._keys, *self._previous):
            least, expected = (self.mm - key.mm) / mm_per_px, (expected_mm - key.mm) / mm_per_px
            if (shift := pattern.shift_since(key.pattern, least, expected)) is None:
                continue
            found = key, key.mm + shift.px * mm_per_px
            if abs(shift.px) >= BLUR_PX:
                if shift.match >= GOOD_MATCH:
                    return found
                moves.append((shift.match, found))
            # A featureless belt looks the same at any speed: only fruit can show that it has stopped.
            elif not running or (pattern.has_fruit and key.pattern.has_fruit):
                rests.append(found)
        return max(moves, key=lambda move: move[0])[1] if moves else next(iter(rests), None)
