"""The two values that travel from camera to gate: a frame in, a fruit out."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    import numpy as np

Status = Literal["ok", "unsure", "unknown"]
DOUBTS: tuple[Status, ...] = ("unsure", "unknown")


class Box(NamedTuple):
    """Pixels of the upright picture; `right` and `bottom` lie just outside."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def moved(self, x: int, y: int) -> "Box":
        return Box(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def scaled(self, x: float, y: float) -> "Box":
        return Box(round(self.left * x), round(self.top * y), round(self.right * x), round(self.bottom * y))


@dataclass(frozen=True)
class Frame:
    rgb: "np.ndarray"  # height x width x 3, uint8
    seconds: float  # when it was exposed, on the station's monotonic clock


@dataclass(frozen=True)
class Fruit:
    """One fruit's grade, from all the views that there were of it."""

    label: str  # the best class, whatever the status
    confidence: float
    status: Status
    box: Box
    probabilities: dict[str, float]
    advice: str | None = None  # what to change, when the picture itself rules out a confident grade
    ripeness: float | None = None  # ordered classes: 0 at the first, 1 at the last
    value: float | None = None  # a numeric target, such as oil content
    diameter_mm: float | None = None
    similar: list[dict[str, Any]] | None = None  # the nearest training photos, when they were asked for

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}
