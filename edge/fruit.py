"""The values that travel from camera to gate: a frame in, a graded fruit out."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from edge.measures import BLEMISH, BLEMISH_PERCENT, DIAMETER, RIPENESS, VALUE

if TYPE_CHECKING:
    import numpy as np

Status = Literal["ok", "unsure", "unknown", "blemished"]
DOUBTS: tuple[Status, ...] = ("unsure", "unknown")
BLEMISHED: Status = "blemished"
MISSED, LOST = "missed", "lost"  # there was no time to grade it; its record is gone
UNGRADED = (*DOUBTS, MISSED)
CLASS_MARK = " (class)"
GateResult = Literal["fired", "late", "held"]  # held: by the stop, a fault, or a doubt about its place
PICTURE_MARGIN = 0.2  # around a fruit in its saved picture, so that training finds it again
Outlines = Sequence[Sequence[Sequence[float]]]  # each a list of x and y, from 0 to 1 across some box


def class_grade(label: str) -> str:
    """What fruit of a class are counted as. A class may be called "unknown", and is still a class."""
    return label + CLASS_MARK if label in (*UNGRADED, LOST) else label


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

    def around(self, share: float, within: tuple[int, ...]) -> "Box":
        """With a margin of `share` of its longer side, as far as a picture of the shape `within` goes."""
        margin = round(share * max(self.width, self.height))
        left, top = max(self.left - margin, 0), max(self.top - margin, 0)
        return Box(left, top, min(self.right + margin, within[1]), min(self.bottom + margin, within[0]))

    def of(self, picture: "np.ndarray") -> "np.ndarray":
        return picture[self.top : self.bottom, self.left : self.right]

    def scaled(self, x: float, y: float) -> "Box":
        return Box(round(self.left * x), round(self.top * y), round(self.right * x), round(self.bottom * y))


def in_pixels(outlines: Outlines, box: Box) -> list[list[tuple[int, int]]]:
    return [
        [(round(box.left + x * box.width), round(box.top + y * box.height)) for x, y in each]
        for each in outlines
    ]


def reframed(outlines: Outlines, box: Box, other: Box) -> Outlines:
    """From across one box to across another in the same picture."""
    left, top = box.left - other.left, box.top - other.top
    return [
        [((left + x * box.width) / other.width, (top + y * box.height) / other.height) for x, y in each]
        for each in outlines
    ]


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
    measures: Mapping[str, float] = field(default_factory=dict)  # by the names in `edge.measures`
    similar: list[dict[str, Any]] | None = None  # the nearest training photos, when they were asked for
    rivals: Sequence[str] = ()  # other classes that one of its views clearly showed
    blemish_outlines: Outlines = ()  # across its box, as its worst view showed them

    @property
    def grade(self) -> str:
        """Its class if that can be trusted, and else the reason why not."""
        return class_grade(self.label) if self.status == "ok" else self.status

    @property
    def routed_as(self) -> str | None:
        """Its name for gates and lamps. Where a class has the name of a status, that means the class."""
        if self.status == "ok":
            return self.label
        return None if self.status in self.probabilities else self.status

    @property
    def ripeness(self) -> float | None:
        return self.measures.get(RIPENESS)

    @property
    def value(self) -> float | None:
        return self.measures.get(VALUE)

    @property
    def diameter_mm(self) -> float | None:
        return self.measures.get(DIAMETER)

    @property
    def blemish(self) -> float | None:
        return self.measures.get(BLEMISH)

    @property
    def blemish_percent(self) -> float | None:
        return self.measures.get(BLEMISH_PERCENT)

    def measured(self, amounts: Mapping[str, float]) -> "Fruit":
        return replace(self, measures={**self.measures, **amounts})

    def without(self, measures: Collection[str]) -> "Fruit":
        return replace(self, measures={k: v for k, v in self.measures.items() if k not in measures})

    def as_json(self) -> dict[str, Any]:
        fields = asdict(self)
        fields |= fields.pop("measures")
        fields["blemish_outlines"] = in_pixels(self.blemish_outlines, self.box) or None
        return {name: value for name, value in fields.items() if value not in (None, ())}


@dataclass(frozen=True)
class GradedFruit:
    """One fruit as a station met it. Its record and every listener get this same value."""

    fruit: Fruit
    picture: "np.ndarray | None" = None  # RGB, cut from its best view
    views: int = 1  # 0: there was no time to look at it
    lane: int | None = None
    touching: bool = False  # so close to another that no gate can part them
    gate: int | None = None  # the pin of the gate that takes it
    sensors: Mapping[str, float] | None = None
    shot: int | None = None  # in the hand: the id of the first fruit of the same press
    calibrated: bool = False  # whether its colours were corrected against a grey card
    blemish_outlines: Outlines = ()  # across `picture`

    @property
    def grade(self) -> str:
        return self.fruit.grade if self.views else MISSED
