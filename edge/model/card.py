"""What a model file says about itself, under the metadata key `ripeline`."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from edge.errors import FileError
from edge.model.boxes import DetectRule
from edge.settings import first_problem
from edge.vision.crop import CropRule
from edge.vision.quality import WORST_ACCEPTED, Quality

METADATA_KEY = "ripeline"
FORMAT_VERSION = 1


class Thresholds(BaseModel):
    model_config = ConfigDict(frozen=True)

    unsure: float = 0.0  # a fruit whose best probability is lower is unsure
    unknown: float | None = None  # a fruit whose novelty is higher is unknown


class Seal(BaseModel):
    """Written last, and checked at every load."""

    graph_bytes: int  # the file's leading bytes, which hold all but the metadata
    graph_sha256: str
    self_test: dict[str, list[float]]  # how each output begins, given the test pattern


class Card(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: int = FORMAT_VERSION
    task: Literal["classify", "regress", "detect"]
    classes: list[str] = []  # in the order of `probabilities`
    ordered: bool = False  # whether that order is a scale, such as green to ripe
    positions: list[float] = []  # each class's place on that scale, 0 to 1; left empty, evenly spaced
    target: str | None = None  # what `value` measures
    crop: CropRule | None = None  # None for a detector, and for a model of a table
    detect: DetectRule | None = None
    worst_picture: Quality = WORST_ACCEPTED  # anything worse is unsure at best
    sensors: list[str] = []  # in the order of the `sensors` input
    colour_calibrated: bool = False  # whether its training photos were corrected against a grey card
    thresholds: Thresholds = Thresholds()
    recipe: dict[str, Any] = {}
    scores: dict[str, Any] = {}
    trained_on: str = ""  # a fingerprint and the held-out grade of each training photo
    seal: Seal | None = None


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
