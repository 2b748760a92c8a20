"""Whether a belt is plain enough that all which differs from it is fruit."""

from collections import deque
from collections.abc import Callable

import cv2
import numpy as np

from edge.belt.layout import Layout
from edge.belt.motion import repetition
from edge.vision.crop import thumbnail
from edge.vision.finder import Find

SURVEY_S = 0.25
STRONG_EDGES = 5  # grey levels, as a row's root mean square; weave is far fainter
EXACT = 0.85  # how closely a belt's parts repeat, and fruit seldom do
PATTERN_ROWS = 4
SOFT = 0.42  # the share of an edge's contrast that falls within a pixel of it
TOO_MANY, REMEMBERED = 3, 4  # signs, and for how many pictures of belt

NOT_PLAIN = (
    "This belt has a pattern or marks that would be taken for fruit; "
    "film it, and teach the model a finder with `ripeline train PHOTOS --scenes VIDEO`"
)


class Plainness:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._signs_mm: deque[float] = deque(maxlen=TOO_MANY)
        self._surveyed_at: float | None = None
        self.fault: str | None = None
        self.patterned = False  # then a search for fruit would only waste time

    def survey(
        self, small: np.ndarray, seconds: float, travel_mm: float, known_fruit: Callable[[], np.ndarray]
    ) -> None:
        """Look for links, holes, rollers or cups, outside the rows that `known_fruit` accounts for."""
        first = self._surveyed_at is None
        if self._surveyed_at is not None and seconds - self._surveyed_at < SURVEY_S:
            return
        self._surveyed_at, rows = seconds, _patterned_rows(self._layout.running_right(small))
        suspect = bool(rows.sum() >= PATTERN_ROWS) and not _explained(rows, known_fruit())
        if suspect:
            # Later on, a few strangers may happen to lie evenly spaced.
            self.note(travel_mm, TOO_MANY if first else TOO_MANY - 1)
        while self._signs_mm and abs(travel_mm - self._signs_mm[0]) > REMEMBERED * self._layout.length_mm:
            self._signs_mm.popleft()
        if not self._signs_mm:
            self.fault = None
        self.patterned = suspect and self.fault is not None

    def note(self, travel_mm: float, signs: int = 1) -> None:
        self._signs_mm += [travel_mm] * signs
        if len(self._signs_mm) == TOO_MANY:
            self.fault = NOT_PLAIN

    def is_soft(self, strip: np.ndarray, find: Find) -> bool:
        """A stain fades out, and a fruit ends. Motion blurs along the belt, so this looks across it."""
        window = self._layout.running_right(thumbnail(find.box.around(0.25, strip.shape).of(strip), 160))
        middle = window.shape[1] // 2
        columns = cv2.blur(window, (3, 1))[:, max(0, middle - middle // 3) : middle + middle // 3 + 1]
        near, far = (
            cv2.morphologyEx(columns, cv2.MORPH_GRADIENT, np.ones((px, 1), np.uint8)).sum(axis=2).max(axis=0)
            for px in (3, 15)
        )
        return bool(np.median(near / (far + 1)) < SOFT)


def _explained(patterned: np.ndarray, fruit: np.ndarray) -> bool:
    """A line of fruit has belt beside it. What reaches from side to side is a roller."""
    return not (fruit[0] and fruit[-1]) and bool((patterned & ~fruit).sum() < PATTERN_ROWS)


def _patterned_rows(small: np.ndarray) -> np.ndarray:
    edges = cv2.Sobel(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), cv2.CV_32F, 1, 0, ksize=1)
    energy, length = edges**2, edges.shape[1]
    strong = energy.mean(axis=1) > STRONG_EDGES**2
    products = np.fft.irfft(np.abs(np.fft.rfft(edges, 2 * length)) ** 2)[:, :length]
    ahead, behind = energy.cumsum(axis=1)[:, ::-1], energy[:, ::-1].cumsum(axis=1)[:, ::-1]
    alike = products / np.sqrt(ahead * behind + 1)
    return strong & (repetition(alike[:, : length // 3]) > EXACT)
