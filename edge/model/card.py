"""What a model file says about itself, under the metadata key `ripeline`."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from edge.errors import FileError
from edge.measures import BLEMISH, RIPENESS, VALUE
from edge.settings import first_problem
from edge.vision.boxes import DetectRule
from edge.vision.crop import CropRule
from edge.vision.quality import WORST_ACCEPTED, Quality

METADATA_KEY = "ripeline"
FORMAT_VERSION = 3
WITH_FINDER, WITH_DAMAGE = 2, 3  # the formats that brought them


class Thresholds(BaseModel):
    model_config = ConfigDict(frozen=True)

    unsure: float = 0.0  # a fruit whose best probability is lower is unsure
    unknown: float | None = None  # a fruit whose novelty is higher is unknown
    blemished: float = 1.0  # a fruit whose `blemish` is higher is blemished


class Seal(BaseModel):
    """Written last, and checked at every load."""

    graph_bytes: int  # the file's leading bytes, which hold all but the metadata
    graph_sha256: str
    self_test: dict[str, list[float]]  # how each output begins, given the test pattern


class Card(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: int = 1  # the oldest that can hold the model, so that boards which were not updated read it
    task: Literal["classify", "regress", "detect"]
    classes: list[str] = []  # in the order of `probabilities`
    ordered: bool = False  # whether that order is a scale, such as green to ripe
    positions: list[float] = []  # each class's place on that scale, 0 to 1; left empty, evenly spaced
    defects: list[str] = []  # classes of which one sighting decides
    target: str | None = None  # what `value` measures
    measures: list[str] = []  # what it gives beside a class, by the names in `edge.measures`
    crop: CropRule | None = None  # how the grader takes a fruit; None for a detector, and for a table
    detect: DetectRule | None = None  # how a taught finder takes a picture
    finder_classes: list[str] = []  # those that it tells apart, if it learnt from boxes
    finder_say: float = 0.0  # its weight in choosing among them, beside the grader's of 1 less this
    worst_picture: Quality = WORST_ACCEPTED  # anything worse is unsure at best
    sensors: list[str] = []  # in the order of the `sensors` input
    colour_calibrated: bool = False  # whether its training photos were corrected against a grey card
    thresholds: Thresholds = Thresholds()
    recipe: dict[str, Any] = {}
    scores: dict[str, Any] = {}
    trained_on: str = ""  # a fingerprint and the held-out grade of each training photo
    seal: Seal | None = None

    @model_validator(mode="before")
    @classmethod
    def _declare_measures(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """Format 1 left them to be inferred."""
        implied = {RIPENESS: fields.get("ordered"), VALUE: fields.get("task") == "regress"}
        return {"measures": [name for name, given in implied.items() if given]} | fields

    @property
    def takes_pictures(self) -> bool:
        return bool(self.crop or self.detect)

    @property
    def finds_blemishes(self) -> bool:
        return BLEMISH in self.measures

    @property
    def looks_for_damage(self) -> bool:
        """Which may be on any side, so that every view counts."""
        return self.finds_blemishes or bool(self.defects)


def read_card(metadata: dict[str, str], path: Path) -> Card:
    if METADATA_KEY not in metadata:
        raise FileError(
            path, "this ONNX file is not a Ripeline model; make one with `ripeline train` or `import`"
        )
    try:
        fields = json.loads(metadata[METADATA_KEY])
        if fields["format"] > FORMAT_VERSION:
            raise FileError(
                path,
                f"it is in model format {fields['format']}, and this Ripeline reads up to {FORMAT_VERSION}; "
                "upgrade Ripeline",
            )
        return Card.model_validate(fields)
    except (ValueError, KeyError, TypeError) as error:
        detail = first_problem(error) if isinstance(error, ValidationError) else "unreadable description"
        raise FileError(path, f"the model is damaged ({detail}); copy or train it again") from error
