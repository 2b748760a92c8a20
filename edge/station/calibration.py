"""What `ripeline calibrate` measured, and correcting frames with it."""

from pathlib import Path

import cv2
import numpy as np
from pydantic import BaseModel, ValidationError

from edge.belt.settings import BeltSettings
from edge.errors import FileError
from edge.files import write_whole
from edge.hardware.cameras.settings import Exposure
from edge.station.config import Station

FILE_NAME = "calibration.json"
FORMAT_VERSION = 1
CARD_LEVEL = 118  # an 18% grey in sRGB
GAIN_STEPS = 100  # gains are whole hundredths, so that correcting a frame is one 8-bit multiplication
MOST_GAIN = 2.55
GUESSED_MM_PER_PX = 0.5  # good enough to follow fruit, and never to time a gate
# It holds the station file's scale, once a measured one has replaced that. So it outlives a lost calibration.
REPLACED_SCALE = ".replaced-scale"
NO_SCALE = "no gate fires until the scale is known; run `ripeline calibrate --length-mm`, or set mm_per_px"


class GreyCard(BaseModel):
    exposure: Exposure
    levels: list[list[tuple[float, float, float]]]  # the card's RGB on a coarse grid over the picture


class Scale(BaseModel):
    mm_per_px: float
    replaces: float | None  # the station file's figure at the time; once that is edited, it counts again


class Calibration(BaseModel):
    format: int = FORMAT_VERSION
    camera: str = ""  # its kind
    size_wh: tuple[int, int] | None = None
    card: GreyCard | None = None
    scale: Scale | None = None

    @property
    def exposure(self) -> Exposure | None:
        return self.card.exposure if self.card else None

    def mm_per_px(self, station: Station) -> float | None:
        """None if nobody has given one."""
        written = station.belt.mm_per_px if station.belt else None
        if self.scale and self.scale.replaces == written:
            return self.scale.mm_per_px
        return None if _was_replaced(station, written) else written or None

    def belt(self, station: Station) -> BeltSettings:
        assert station.belt is not None
        return station.belt.model_copy(update={"mm_per_px": self.mm_per_px(station) or GUESSED_MM_PER_PX})

    def save(self, station: Station) -> Path:
        write_whole(path := station.records / FILE_NAME, self.model_dump_json().encode())
        self.note_replaced_scale(station)
        return path

    def note_replaced_scale(self, station: Station) -> None:
        if self.scale and self.scale.replaces and not _was_replaced(station, self.scale.replaces):
            write_whole(station.records / REPLACED_SCALE, repr(self.scale.replaces).encode())


def _was_replaced(station: Station, written: float | None) -> bool:
    path = station.records / REPLACED_SCALE
    return path.exists() and path.read_text() == repr(written)


def read_calibration(station: Station) -> Calibration:
    """In the open, light and distance change with every press, so no calibration applies."""
    path = station.records / FILE_NAME
    if not station.steady_light or not path.exists():
        return Calibration()
    try:
        calibration = Calibration.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise FileError(path, "it is damaged; delete it, and run `ripeline calibrate` again") from error
    if calibration.format > FORMAT_VERSION:
        raise FileError(path, f"it is in a newer format ({calibration.format}); upgrade Ripeline")
    other_camera = station.is_live and station.camera and station.camera.kind != calibration.camera
    return Calibration() if other_camera else calibration


class Correction:
    """Evens out the light. With `colour`, it also makes the grey card the same grey on every station."""

    def __init__(self, station: Station, calibration: Calibration, colour: bool) -> None:
        self.colour = colour and calibration.card is not None
        self._file, self._size_wh = station.records / FILE_NAME, calibration.size_wh
        self._gains = None
        if calibration.card:
            levels = np.array(calibration.card.levels, np.float32)
            grey = levels.mean(axis=2, keepdims=True).repeat(3, axis=2)
            gains = CARD_LEVEL / levels if colour else grey.mean() / grey
            self._gains = cv2.convertScaleAbs(cv2.resize(gains, calibration.size_wh), alpha=GAIN_STEPS)

    def __call__(self, rgb: np.ndarray) -> np.ndarray:
        if self._size_wh and self._size_wh != rgb.shape[1::-1]:
            then, now = ("{} x {}".format(*size) for size in (self._size_wh, rgb.shape[1::-1]))
            raise FileError(self._file, f"it is for {then} px, not {now}; run `ripeline calibrate` again")
        return rgb if self._gains is None else cv2.multiply(rgb, self._gains, scale=1 / GAIN_STEPS)
