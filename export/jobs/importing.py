"""`import`: from another trainer's ONNX file to a model file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from edge.files import check_not_among, write_whole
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
    check_not_among(destination.path, [source])
    content, card = wrapped(source, **options)
    kept = destination.make_way()
    write_whole(destination.path, content)
    return Imported(card, destination.path, kept)
