"""The frames of a video that are worth searching, and how things move from each to the next."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from edge.vision.crop import resize, thumbnail
from edge.vision.video import read_video

FRAME_PX = 1600
FLOW_PX, LEAST_FLOW_PX = 256, 48
GRID = 40  # points each way whose travel is followed
STEP = 1 / 7  # of the picture: things travel this far between kept frames, so each is seen several times
MOVING = 0.98  # the quantile of the points that must have done so
LONGEST_GAP_S = 3

_START = (np.indices((GRID, GRID))[::-1].transpose(1, 2, 0).astype(np.float32) + 0.5) / GRID
_INNER = np.array([(x, y) for x in (0.25, 0.5, 0.75) for y in (0.25, 0.5, 0.75)], np.float32)


@dataclass(frozen=True)
class KeptFrame:
    rgb: np.ndarray
    seconds: float
    drift: np.ndarray | None  # how far each point of a grid over the last one has gone, as shares of it


def kept_frames(video: Path) -> Iterator[KeptFrame]:
    """Every frame is looked at, since a fruit is easily followed in small steps and not in large ones."""
    flow_of = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    points, before, kept_at, passed_over = _START, None, 0.0, None
    for number, (fps, picture) in enumerate(read_video(video)):
        rgb, seconds = thumbnail(picture(), FRAME_PX), number / fps
        size = (np.array(rgb.shape[1::-1]) * FLOW_PX // max(rgb.shape)).clip(LEAST_FLOW_PX)
        grey = _greyed(resize(rgb, *size))
        if before is None:
            yield KeptFrame(rgb, seconds, None)
        else:
            points = points + _sampled(flow_of.calc(before, grey, None), points) / size.astype(np.float32)
            passed_over = KeptFrame(rgb, seconds, points - _START)
            travelled = np.quantile(np.abs(points - _START).max(axis=2), MOVING)
            if travelled >= STEP or seconds - kept_at >= LONGEST_GAP_S:
                yield passed_over
                points, kept_at, passed_over = _START, seconds, None
        before = grey
    if passed_over:
        yield passed_over


def _greyed(rgb: np.ndarray) -> np.ndarray:
    """Leaning to red, since by brightness alone a red fruit vanishes on a blue or green belt."""
    return cv2.transform(rgb, np.array([[0.7, 0.3, 0]], np.float32))


def carried(corners: np.ndarray, drift: np.ndarray) -> np.ndarray:
    """Where boxes in one kept frame are in the next."""
    inner = corners[:, None, :2] + _INNER * (corners[:, None, 2:] - corners[:, None, :2])
    return corners + np.tile(np.median(_sampled(drift, inner), axis=1), 2)


def _sampled(field: np.ndarray, points: np.ndarray) -> np.ndarray:
    at = (points * field.shape[1::-1] - 0.5).astype(np.float32)
    return cv2.remap(field, at, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
