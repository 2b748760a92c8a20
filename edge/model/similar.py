"""The training photos that are most like a fruit, from an index that `train` leaves beside the model.

The index holds paths and embeddings, and no pixels. A station has no need of it.
"""

import hashlib
import io
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from edge.errors import FileError
from edge.fruit import Box, Fruit
from edge.model.decision import View
from edge.model.grader import Grader

FORMAT_VERSION = 1
NEAREST = 3


def index_path(model: Path) -> Path:
    return model.with_suffix(".similar.npz")


def packed_index(
    model: Path, content: bytes, photos: Sequence[Path], labels: Sequence[str | float], embeddings: np.ndarray
) -> bytes:
    """Paths are relative to the model, so that a project's folder can be moved."""
    file, home = io.BytesIO(), model.parent.resolve()
    whole = (photo.parent.resolve() / photo.name for photo in photos)
    np.savez_compressed(
        file,
        format=FORMAT_VERSION,
        model=hashlib.sha256(content).hexdigest(),
        photos=[os.path.relpath(each, home) if each.drive == home.drive else str(each) for each in whole],
        labels=labels,
        embeddings=embeddings,
    )
    return file.getvalue()


class SimilarGrader(Grader):
    """Gives each fruit its `similar` training photos, nearest first."""

    def __init__(self, model: Path) -> None:
        super().__init__(model)
        if not self.card.crop or "embedding" not in self.runtime.outputs:
            raise FileError(model, "--similar needs a model that `ripeline train` made from class folders")
        path, self._home = index_path(model), model.parent.resolve()
        try:
            with np.load(path) as index:
                if index["format"] > FORMAT_VERSION:
                    raise FileError(path, f"it is in index format {index['format']}; upgrade Ripeline")
                if not str(index["model"]).startswith(self.model_id):
                    raise FileError(path, f"it belongs to another model than {model.name}; train again")
                self._photos, self._labels, self._embeddings = (
                    index[name] for name in ("photos", "labels", "embeddings")
                )
        except FileNotFoundError as error:
            raise FileError(path, "--similar needs this file, which `train` wrote; copy it here") from error
        except (ValueError, KeyError, EOFError, BadZipFile) as error:
            raise FileError(path, "it is damaged; copy it or train again") from error

    def decide(self, views: Sequence[View], box: Box) -> Fruit:
        embedding = np.mean([view.outputs["embedding"] for view in views], axis=0)
        distances = np.linalg.norm(self._embeddings - embedding, axis=1)
        similar = [
            {
                "file": os.path.normpath(self._home / self._photos[each]),
                "label": self._labels[each].item(),
                "distance": float(distances[each]),
            }
            for each in np.argsort(distances)[:NEAREST]
        ]
        return replace(super().decide(views, box), similar=similar)
