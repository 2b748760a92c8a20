"""What the bare belt looks like, learnt as it runs, and so what on it is fruit."""

import cv2
import numpy as np

from edge.belt.layout import Layout
from edge.vision.backdrop import Backdrop

SHADOW_TO_SCUFF = 0.6, 1.3  # the belt's own colour, at these shares of its brightness, is still belt
FIRST_NOISE, MOST_NOISE = 9, 27  # the contrast that bare belt is allowed
LEARNING_S = 1.0
BLACK, DIM = 10, 48  # of 255
LEAST_LIGHT, MOST_LIGHT = 0.3, 2.5  # relative to the frame before
MOST_COVERED = 0.85
RELEARN_AFTER_S = 1.0
MOSTLY = 0.7  # of a row, in one colour

NO_LIGHT = "The picture has gone dark; check the light and the lens"
NO_BELT = "The belt cannot be seen; clear the camera's view, and check that it has not moved"

_HALF_SUM = np.full((1, 3), 0.5, np.float32)
_RIM = np.ones((5, 5), np.uint8)
_SPARSE = np.s_[2::5, 2::5]  # enough pixels for a median


def unlike_belt(rgb: np.ndarray, belt: np.ndarray) -> np.ndarray:
    """How much of each pixel neither a shadow nor wear would explain, 0 to 255."""
    grey, belt_grey = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in (rgb, belt))
    light = cv2.divide(grey, belt_grey, scale=128).clip(*(np.uint8(128 * x) for x in SHADOW_TO_SCUFF))
    lit = cv2.multiply(belt, cv2.cvtColor(light, cv2.COLOR_GRAY2RGB), scale=1 / 128)
    return cv2.transform(cv2.absdiff(rgb, lit), _HALF_SUM)


def is_dark(small: np.ndarray, gain: float) -> bool:
    """`gain` is the light as a share of what it was."""
    return bool(small.max() < (DIM if gain < LEAST_LIGHT else BLACK))


def learning_share(elapsed_s: float, pictures_moved: float) -> float:
    """A resting belt is hardly learnt: its weave is what shows that it rests, and would leave a print."""
    return min(elapsed_s / LEARNING_S, elapsed_s / 30 + 2 * pictures_moved, 0.2)


class Background:
    """For each thumbnail call `compare`, and then `learn`, unless there is a `fault`."""

    def __init__(self, layout: Layout, small: np.ndarray) -> None:
        self._layout = layout
        self.fault: str | None = None
        self.start_from(small)

    @property
    def rgb(self) -> np.ndarray:
        return self.backdrop.rgb

    def start_from(self, small: np.ndarray) -> None:
        """Forget all that was learnt."""
        belt = self._layout.as_filmed(_without_fruit(self._layout.running_right(small)))
        self._mean = belt.astype(np.float32)
        self.backdrop = Backdrop(belt, FIRST_NOISE, unlike_belt)
        self.unlike = unlike_belt(small, belt)
        self.foreground = self.backdrop.foreground(self.unlike)
        self._bare = 1 - self.foreground
        self._seen_at: float | None = None
        self._lowest, self._highest, self._unreviewed_mm = small, small, 0.0

    def compare(self, small: np.ndarray, seconds: float) -> None:
        """Sets `backdrop` to the bare belt in this frame's light, and `foreground` to what lies on it."""
        gain = self._gain(small)
        if is_dark(small, gain.max()):
            self.fault = NO_LIGHT
            return
        if gain.min() > MOST_LIGHT:  # it was learnt before the light came on
            self.start_from(small)
            gain = np.ones(3)
        lit = cv2.transform(self._mean, np.diag(gain))
        belt = cv2.convertScaleAbs(lit)
        unlike = self.unlike = unlike_belt(small, belt)
        # The tint of a shadow or a reflection grows with the belt's brightness.
        noise = 4 + 0.025 * cv2.mean(belt)[1] + 2 * cv2.mean(unlike, self._bare)[0]
        self.backdrop = Backdrop(belt, min(noise, MOST_NOISE), unlike_belt)
        self.foreground = self.backdrop.foreground(unlike)

        if cv2.countNonZero(self.foreground) < MOST_COVERED * unlike.size:
            self.fault, self._mean, self._seen_at = None, lit, seconds
        elif self._seen_at is not None and seconds - self._seen_at < RELEARN_AFTER_S:
            self.fault = NO_BELT
        else:
            self.start_from(small)

    def learn(self, small: np.ndarray, elapsed_s: float, moved_mm: float) -> None:
        self._bare = 1 - cv2.dilate(self.foreground, _RIM)
        share = learning_share(elapsed_s, moved_mm / self._layout.length_mm)
        cv2.accumulateWeighted(small, self._mean, share, self._bare)
        self._lowest, self._highest = cv2.min(self._lowest, small), cv2.max(self._highest, small)
        self._unreviewed_mm += moved_mm
        if self._unreviewed_mm > self._layout.length_mm:
            self._review(small)

    def _gain(self, small: np.ndarray) -> np.ndarray:
        """How each channel of the light has changed, judged where the belt was bare a frame ago."""
        bare = self._bare[_SPARSE] > 0
        return _median((small[_SPARSE][bare] + np.float32(1)) / (self._mean[_SPARSE][bare] + 1))

    def _review(self, small: np.ndarray) -> None:
        """Take in what stood still while a whole picture of belt went by, and let go of what has left."""
        steady = cv2.transform(self._highest - self._lowest, _HALF_SUM) < 3 * self.backdrop.noise
        belt = self._layout.running_right(self.backdrop.rgb)
        plain = cv2.resize(_median(belt[:, ::8].swapaxes(0, 1))[:, None], belt.shape[1::-1])
        like_its_row = unlike_belt(small, self._layout.as_filmed(plain)) < self.backdrop.noise
        cv2.accumulateWeighted(small, self._mean, 1, self.foreground & (steady | like_its_row))
        self._lowest, self._highest, self._unreviewed_mm = small, small, 0.0


def _without_fruit(rgb: np.ndarray) -> np.ndarray:
    """A guess from one frame. A belt that runs right looks the same all along a row, and fruit do not."""
    pixels = rgb.astype(np.int16)
    everywhere = pixels[::12, ::12].reshape(-1, 3)
    colours, shares = np.empty((len(rgb), 3), np.int16), np.empty(len(rgb))
    for y, row in enumerate(pixels):
        candidates = row[::8]
        in_row = _share_alike(candidates, row)
        best = (in_row + 0.5 * _share_alike(candidates, everywhere)).argmax()
        colours[y], shares[y] = candidates[best], in_row[best]
    # Along an unbroken line of fruit no belt shows at all, so it is taken to be as it is beside the line.
    if len(bare_rows := np.flatnonzero(shares >= MOSTLY)):
        for y in np.flatnonzero(_share_alike(colours, colours[bare_rows]) == 0).tolist():
            colours[y] = colours[bare_rows[np.abs(bare_rows - y).argmin()]]
    plain = np.repeat(colours.astype(np.uint8)[:, None], rgb.shape[1], axis=1)

    fruit = Backdrop(plain, 1.5 * FIRST_NOISE).foreground(unlike_belt(rgb, plain))
    columns = np.arange(rgb.shape[1])
    for y, bare in enumerate(cv2.dilate(fruit, _RIM, iterations=2) == 0):
        if bare.any():
            plain[y] = np.transpose([np.interp(columns, columns[bare], shade[bare]) for shade in rgb[y].T])
    return cv2.blur(plain, (15, 1))  # the weave moves on, so it is not background


def _share_alike(colours: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    return (np.abs(colours[:, None] - pixels).sum(axis=2) < 24).mean(axis=1)


def _median(samples: np.ndarray) -> np.ndarray:
    """Along the first axis. Several times faster than NumPy's, and 1 where there are no samples."""
    if not len(samples):
        return np.ones(samples.shape[1:])
    return np.partition(samples, len(samples) // 2, axis=0)[len(samples) // 2]
