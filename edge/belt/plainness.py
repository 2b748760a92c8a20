"""Whether a belt is plain enough that all which differs from it is fruit."""

from collections import deque
from collections.abc import Callable

import cv2
import numpy as np

from edge.belt.lookout import Lookout
from edge.belt.motion import repetition
from edge.fruit import Fruit
from edge.vision.crop import thumbnail
from edge.vision.finder import Find

SURVEY_S = 0.25
STRONG_EDGES = 5  # grey levels, as a row's root mean square; weave is far fainter
EXACT = 0.85  # how closely a belt's parts repeat, and fruit seldom do
PATTERN_ROWS = 4
MOST_SURVEYED = 6
SOFT, SOFT_AMONG_MARKS = 0.31, 0.5
TOO_MANY, REMEMBERED = 3, 4  # signs, and for how many pictures of belt

MAY_BE_A_STAIN = "its edge is as soft as a stain's: clean the belt, or focus the camera"
NOT_PLAIN = (
    "This belt has a pattern or marks that would be taken for fruit; "
    "check the focus, or film it and teach the model a finder with `ripeline train PHOTOS --scenes VIDEO`"
)


class Plainness:
    """It has nothing to say against any belt that a taught finder watches."""

    def __init__(self, lookout: Lookout, grade: Callable[[Find], Fruit]) -> None:
        self._lookout, self._layout, self._grade = lookout, lookout.layout, grade
        self._signs_mm: deque[float] = deque(maxlen=TOO_MANY)
        self._surveyed_at: float | None = None
        self.fault: str | None = None
        self.patterned = False  # then a search for fruit would only waste time

    def survey(self, seconds: float) -> None:
        """Look for links, holes, rollers or cups."""
        lookout, before = self._lookout, self._surveyed_at
        if lookout.finder.taught or (before is not None and seconds - before < SURVEY_S):
            return
        self._surveyed_at, rows = seconds, _patterned_rows(self._layout.running_right(lookout.small))
        if suspect := bool(rows.sum() >= PATTERN_ROWS) and not self._are_fruit(rows):
            # Later on, a few strangers may happen to lie evenly spaced.
            self.note(TOO_MANY if before is None else TOO_MANY - 1)
        forgotten_mm = lookout.odometer.reading.mm - REMEMBERED * self._layout.length_mm
        while self._signs_mm and self._signs_mm[0] < forgotten_mm:
            self._signs_mm.popleft()
        if not self._signs_mm:
            self.fault = None
        self.patterned = suspect and self.fault is not None

    def note(self, signs: int = 1) -> None:
        self._signs_mm += [self._lookout.odometer.reading.mm] * signs
        if len(self._signs_mm) == TOO_MANY:
            self.fault = NOT_PLAIN

    def vouches_for(self, fruit: Fruit) -> bool:
        """That it is no part of the belt. A picture of marked belt may go by before the fault is raised."""
        on_trial = bool(self._signs_mm) and self._lookout.odometer.reading.mm < self._layout.length_mm
        return not self.fault and not (on_trial and fruit.status != "ok")

    def is_soft(self, find: Find, fruit: Fruit) -> bool:
        """Whether it fades out as a stain does. On a belt that has some, less is asked of a strange thing."""
        limit = SOFT_AMONG_MARKS if self._signs_mm and fruit.status == "unknown" else SOFT
        return not self._lookout.finder.taught and self._crispness(find) < limit

    def _are_fruit(self, rows: np.ndarray) -> bool:
        """An even line of fruit repeats too, and only the model tells it from cups."""
        finder, strip = self._lookout.finder, self._lookout.strip
        finds = [finder.trace(strip, find) for find in finder.find(strip)[:MOST_SURVEYED]]
        known = [find for find in finds if self._grade(find).status != "unknown"]
        covered = np.zeros(self._lookout.small.shape[:2], bool)
        scale = self._layout.mm_per_px / self._layout.mm_per_thumbnail_px
        for find in known:
            find.box.around(0.1, strip.shape).scaled(scale, scale).of(covered)[:] = True
        fruit_rows = self._layout.running_right(covered).sum(axis=1) > 0
        from_side_to_side = fruit_rows[0] and fruit_rows[-1]  # as only a roller is
        return bool(
            2 * len(known) >= len(finds)
            and not from_side_to_side
            and (rows & ~fruit_rows).sum() < PATTERN_ROWS
        )

    def _crispness(self, find: Find) -> float:
        """The share of an edge's contrast that lies within a pixel. Across the belt, motion blurs none."""
        strip = self._lookout.strip
        window = self._layout.running_right(thumbnail(find.box.around(0.25, strip.shape).of(strip), 160))
        middle = window.shape[1] // 2
        columns = cv2.blur(window, (3, 1))[:, max(0, middle - middle // 3) : middle + middle // 3 + 1]
        near, far = (
            cv2.morphologyEx(columns, cv2.MORPH_GRADIENT, np.ones((px, 1), np.uint8)).sum(axis=2).max(axis=0)
            for px in (3, 15)
        )
        return float(np.median(near / (far + 1)))


def _patterned_rows(small: np.ndarray) -> np.ndarray:
    edges = cv2.Sobel(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), cv2.CV_32F, 1, 0, ksize=1)
    energy, length = edges**2, edges.shape[1]
    strong = energy.mean(axis=1) > STRONG_EDGES**2
    products = np.fft.irfft(np.abs(np.fft.rfft(edges, 2 * length)) ** 2)[:, :length]
    ahead, behind = energy.cumsum(axis=1)[:, ::-1], energy[:, ::-1].cumsum(axis=1)[:, ::-1]
    alike = products / np.sqrt(ahead * behind + 1)
    return strong & (repetition(alike[:, : length // 3]) > EXACT)
