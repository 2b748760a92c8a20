"""`import`: from another trainer's ONNX file to a model file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from edge.errors import FileError
from edge.files import write_whole
from edge.model.card import Card
from export.importing.wrapping import wrapped
from export.jobs.keeping import Destination


@dataclass(frozen=True)
class Imported:
    card: Card
    model: Path
    kept: Path | None  # where the model that was in its place went


def import_model(source: Path, model: Path | None = None, **options: Any) -> Imported:
    """`options` are those of `wrapped`."""
    destination = Destination.of(model)
    if destination.path.exists() and destination.path.samefile(source):
        raise FileError(source, "this is the file to import, which would be lost; give -o another name")
    content, card = wrapped(source, **options)
    kept = destination.make_way()
    write_whole(destination.path, content)
    return Imported(card, destination.path, kept)
