"""Measuring a station's light with a grey card, and its scale with something of known length."""

from collections.abc import Callable

import cv2
import numpy as np

from edge.errors import FileError, RipelineError
from edge.hardware.cameras.settings import Exposure
from edge.station.calibration import (
    CARD_LEVEL,
    MOST_GAIN,
    Calibration,
    GreyCard,
    Scale,
    read_calibration,
)
from edge.station.config import Station
from edge.station.setup.hands_on import eye_of, pins_of
from edge.vision.plain import cut_out

GRID_WH = (64, 48)
SHADING_DEGREE = 4
MOST_BLEMISH = 0.08  # by which a part of the card may differ from smooth shading
MOST_CAST = 1.6  # of the strongest colour over the weakest
BURNT_OUT = 245
LEAST_LENGTH_PX = 50


def calibrate(station: Station, length_mm: float | None, say: Callable[[str], None]) -> None:
    """With `length_mm`, the scale; without, the light. Each keeps what the other found."""
    if not station.steady_light:
        raise FileError(station.file, "only steady light can be calibrated; set [handheld] hood = true")
    calibration = read_calibration(station)
    with pins_of(station) as outputs, eye_of(station, outputs, calibration) as eye:
        exposure = Exposure()
        if length_mm is None and station.is_live:
            say("Metering on the card")
            eye.lights(True)
            exposure = eye.meter(CARD_LEVEL)
        rgb = eye.shot().rgb

    size_wh = rgb.shape[1], rgb.shape[0]
    kind = station.camera.kind if station.camera else ""
    if (calibration.camera, calibration.size_wh) != (kind, size_wh):
        calibration = Calibration(camera=kind, size_wh=size_wh)
    if length_mm is None:
        levels = card_levels(rgb)
        calibration.card = GreyCard(exposure=exposure, levels=levels.round(2).tolist())
        grey, (red, green, blue) = levels.mean(axis=2), levels.mean(axis=(0, 1))
        say(f"The card reads red {red:.0f}, green {green:.0f}, blue {blue:.0f}.")
        say(f"Its darkest part is {grey.min() / grey.max():.0%} as bright as its brightest.")
    else:
        written = station.belt.mm_per_px if station.belt else None
        calibration.scale = Scale(mm_per_px=length_mm / length_px(rgb), replaces=written)
        before = f", in place of the station file's {written:g}" if written else ""
        say(f"The scale is {calibration.scale.mm_per_px:.4f} mm a pixel{before}.")
    say(f"Saved in {calibration.save(station)}")


def card_levels(rgb: np.ndarray) -> np.ndarray:
    """Smooth shading fitted to the card, so that specks on it are not burnt into every frame."""
    cells = cv2.resize(rgb.astype(np.float32), GRID_WH, interpolation=cv2.INTER_AREA).reshape(-1, 3)
    x, y = np.meshgrid(*(np.linspace(-1, 1, side) for side in GRID_WH))
    terms = np.polynomial.legendre.legvander2d(x.ravel(), y.ravel(), [SHADING_DEGREE] * 2)
    levels = terms @ np.linalg.lstsq(terms, cells, rcond=None)[0]

    colours = cells.mean(axis=0)
    if colours.mean() < CARD_LEVEL / 2:
        raise RipelineError("the card is too dark; check that the lights are on, or add light")
    if np.quantile(np.abs(cells - levels) / levels.clip(1), 0.99) > MOST_BLEMISH:
        raise RipelineError("the picture is not plain; lay a clean grey card so that it fills all of it")
    if colours.max() > MOST_CAST * colours.min():
        raise RipelineError("the picture is too strongly coloured for a grey card; lay one under the camera")
    if levels.max() > BURNT_OUT:
        raise RipelineError("the card is burnt out; dim the lights, or shorten the exposure")
    if max(CARD_LEVEL, levels.mean()) > MOST_GAIN * levels.min():
        raise RipelineError("the light is too uneven to correct; move the lights, or add a diffuser")
    return levels.reshape(GRID_WH[1], GRID_WH[0], 3)


def length_px(rgb: np.ndarray) -> float:
    """The long side of the largest thing in the picture, however it is turned."""
    height, width = rgb.shape[:2]
    finds = cut_out(rgb)
    if not finds or finds[0].mask is None:
        raise RipelineError("nothing stands out to measure; lay a plain strip on the grey card or bare belt")
    box = finds[0].box
    if box.left <= 0 or box.top <= 0 or box.right >= width or box.bottom >= height:
        raise RipelineError("the strip runs out of the picture; move it, or use a shorter one")

    # The finder works on a thumbnail, so the outline is drawn again at full size.
    margin = max(height, width) // 50
    window = rgb[
        max(0, box.top - margin) : box.bottom + margin, max(0, box.left - margin) : box.right + margin
    ]
    ground = np.median(np.concatenate([window[0], window[-1], window[:, 0], window[:, -1]]), axis=0)
    unlike = np.abs(window - ground).max(axis=2).astype(np.uint8)
    strip = cv2.threshold(unlike, 0, 1, cv2.THRESH_OTSU)[1]
    outline = max(cv2.findContours(strip, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=cv2.contourArea)
    length = max(cv2.minAreaRect(outline)[1]) + 1  # an outline runs through its pixels' centres
    if length < LEAST_LENGTH_PX:
        raise RipelineError("the strip is too short to measure well; use one about half the picture's width")
    return length
