"""Ripeline's runtime: everything that runs on a board."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# onnxruntime reads this once, as it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from edge.errors import RipelineError
    from edge.fruit import Fruit
    from edge.model.grader import Grader
    from edge.vision.photos import read_photo

__all__ = ["Fruit", "Grader", "RipelineError", "read_photo"]

_HOMES = {
    "Fruit": "edge.fruit",
    "Grader": "edge.model.grader",
    "RipelineError": "edge.errors",
    "read_photo": "edge.vision.photos",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` and the gate process do not load the vision stack."""
    if name not in _HOMES:
        raise AttributeError(f"module 'edge' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
