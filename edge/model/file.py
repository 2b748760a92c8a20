"""Opening a model file, and refusing one that is not ours, not whole, or not right on this machine."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge.errors import FileError
from edge.files import SHIPPED_MODELS
from edge.model.card import Card, read_card
from edge.model.runtime import SELF_TEST_VALUES, Runtime

MAX_BYTES = 1_000_000_000
_TOO_NEW = re.compile(r"(Opset \d+) is under development|Unsupported model (IR version: \d+)")


@dataclass(frozen=True)
class ModelFile:
    id: str  # from the content, so records can name the model that graded them
    card: Card
    runtime: Runtime


def open_model(path: Path, threads: int = 1) -> ModelFile:
    """`path` may also be the bare name of a model that ships with Ripeline."""
    if not path.is_file() and (shipped := SHIPPED_MODELS / f"{path}.onnx") in SHIPPED_MODELS.glob("*.onnx"):
        path = shipped
    try:
        if path.stat().st_size > MAX_BYTES:
            raise FileError(
                path, f"it is over the limit of {MAX_BYTES // 10**6} MB for a model; check the path"
            )
        content = path.read_bytes()
    except OSError as error:
        raise FileError(path, f"{error.strerror}; give a model that `ripeline train` wrote") from error
    try:
        runtime = Runtime(content, threads)
    except Exception as error:  # onnxruntime's errors share no base class
        if newer := _TOO_NEW.search(str(error)):
            cause = f"it is too new for this onnxruntime ({newer[1] or newer[2]})"
            raise FileError(path, f"{cause}; upgrade that, or train or import it again here") from error
        raise FileError(path, "it is damaged, or not an ONNX file; copy or train it again") from error

    card = read_card(runtime.metadata, path)
    seal = card.seal
    if (
        seal is None
        or hashlib.sha256(memoryview(content)[: seal.graph_bytes]).hexdigest() != seal.graph_sha256
    ):
        raise FileError(path, "the model is damaged (its checksum differs); copy or train it again")
    answers = runtime.self_test()
    if card.task == "classify" and len(answers.get("probabilities", ())) != min(
        len(card.classes), SELF_TEST_VALUES
    ):
        raise FileError(path, "the model is damaged (its classes do not match); copy or train it again")
    for name, expected in seal.self_test.items():
        found = answers.get(name, [])
        if len(found) != len(expected) or not np.allclose(found, expected, rtol=0.03, atol=0.03):
            raise FileError(
                path, f"its self-test gives a wrong `{name}` here; try another onnxruntime release"
            )
    return ModelFile(hashlib.sha256(content).hexdigest()[:12], card, runtime)
