"""Whether the camera gets enough light, and only the station's own."""

import time

import numpy as np

from edge.errors import RipelineError
from edge.fruit import Frame
from edge.hardware.cameras.metering import GAMMA, brightness
from edge.hardware.cameras.settings import Exposure
from edge.station.eye import MOST_BLUR_MM, Eye
from edge.station.setup.findings import Finding, judge
from edge.vision.finder import Find
from edge.vision.quality import WORST_ACCEPTED, measure

FADE_S = 0.3
MOST_STRAY = 0.2


def exposure(held: Exposure | None, speed_mm_s: float) -> Finding:
    if held is None or held.exposure_ms is None:
        return judge("camera", "its exposure cannot be locked", "colours will drift, so use another camera")
    blur_mm = speed_mm_s * held.exposure_ms / 1000
    blurs = f"fruit will blur by {blur_mm:.0f} mm, so add light and shorten it"
    return judge(
        "camera", f"locked at {held.exposure_ms:.3g} ms", blurs if blur_mm > 1.5 * MOST_BLUR_MM else None
    )


def level(rgb: np.ndarray) -> Finding:
    """An empty belt has no edges to judge the focus by, so only the light is judged."""
    quality, warning = measure(rgb, Find.whole(rgb)), None
    if quality.brightness < WORST_ACCEPTED.brightness:
        warning = "that is too dark, so add light or lengthen the exposure"
    elif quality.glare > WORST_ACCEPTED.glare:
        warning = f"{quality.glare:.0%} of it is burnt out, which matters if the fruit is too"
    return judge("light", f"the picture's highlights reach {quality.brightness:.0f} of 255", warning)


def stray(eye: Eye, lit: Frame) -> Finding:
    """Call it once the lights are off."""
    dark_from = time.monotonic() + FADE_S
    while (frame := eye.glance(1)) and frame.seconds < dark_from:
        pass
    if frame is None:
        raise RipelineError(eye.fault or "the camera gives no frames; check its cable")
    share = (brightness(frame) / brightness(lit)) ** GAMMA
    warning = "check that the lights come on, and shade the camera's view" if share > MOST_STRAY else None
    return judge("light", f"{min(share, 1):.0%} of it remains with the lights off", warning)
