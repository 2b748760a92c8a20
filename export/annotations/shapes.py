"""The upright box around a shape that may be turned. Angles are clockwise, in degrees."""

import numpy as np
from numpy.typing import ArrayLike

from export.annotations.boxed import NamedBox, outline_in_box

_AROUND = np.linspace(0, 2 * np.pi, 64, endpoint=False)


def box_around(name: str, points: ArrayLike) -> NamedBox:
    corners = np.asarray(points, np.float64).reshape(-1, 2).round(6)
    return NamedBox(
        name, (*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist()), outline=outline_in_box(corners)
    )


def rectangle(xyxy: ArrayLike, degrees: float = 0, pivot: ArrayLike | None = None) -> np.ndarray:
    """Its corners, turned about its middle unless a `pivot` is given."""
    corners = np.asarray(xyxy, np.float64)[[[0, 1], [2, 1], [2, 3], [0, 3]]]
    return _turned(corners, degrees, corners.mean(axis=0) if pivot is None else pivot)


def ellipse(middle: ArrayLike, radii: ArrayLike, degrees: float = 0) -> np.ndarray:
    points = np.column_stack([np.cos(_AROUND), np.sin(_AROUND)]) * np.asarray(radii) + np.asarray(middle)
    return _turned(points, degrees, middle)


def _turned(points: np.ndarray, degrees: float, pivot: ArrayLike) -> np.ndarray:
    if not np.isfinite([*points.flat, degrees]).all():
        raise ValueError("a shape has a corner or an angle that is not a number")
    cosine, sine, origin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), np.asarray(pivot)
    return (points - origin) @ np.array([[cosine, sine], [-sine, cosine]]) + origin
