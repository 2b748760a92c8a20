"""An ONNX file from Ultralytics or another trainer, and what it says of itself."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import version_converter

from edge.errors import FileError
from edge.model.card import METADATA_KEY
from edge.model.file import MAX_BYTES
from edge.model.runtime import Runtime
from edge.vision.photos import natural_order
from export.graphs.model_file import OPSET

NEWEST_OPSET = 21  # that the oldest onnxruntime on a board can run
EXPORT_AGAIN = "export it again with `yolo export format=onnx opset=17`"


@dataclass(frozen=True)
class Foreign:
    path: Path
    model: onnx.ModelProto
    metadata: dict[str, Any]
    classes: list[str]
    size_wh: tuple[int, int]
    any_size: bool  # whether it was exported with dynamic=True
    channels_last: bool
    from_yolo: bool  # only then is it known how it wants its pixels scaled
    dtype: np.dtype
    answer: np.ndarray  # its first output for a grey picture, whose shape tells its layout


def read_foreign(path: Path, names: Sequence[str] = (), size: int | None = None) -> Foreign:
    model = _load(path)
    metadata = {entry.key: _literal(entry.value) for entry in model.metadata_props}
    if METADATA_KEY in metadata:
        raise FileError(path, "it is a Ripeline model already; use it as it is")
    if (task := metadata.get("task", "detect")) not in ("detect", "classify"):
        raise FileError(path, f"it is a {task} model; only detectors and classifiers can be imported")

    stored = {each.name for each in model.graph.initializer}
    inputs = [each for each in model.graph.input if each.name not in stored]
    shape = [each.dim_value for each in inputs[0].type.tensor_type.shape.dim] if len(inputs) == 1 else []
    names_of_ends = [each.name for each in (*inputs, *model.graph.output[:1])]
    from_yolo = bool({"task", "stride"} & metadata.keys()) or names_of_ends == ["images", "output0"]
    way_out = EXPORT_AGAIN if from_yolo else "export it again for one picture, at opset 17"
    if channels_last := len(shape) == 4 and shape[3] == 3 != shape[1]:
        shape = [shape[0], 3, *shape[1:3]]
    if len(shape) != 4 or shape[0] > 1 or shape[1] not in (0, 3):
        raise FileError(path, f"it does not take one RGB picture (batch=1); {way_out}")
    any_size = 0 in shape[2:]
    if size and not any_size and shape[2:] != [size, size]:
        raise FileError(path, f"its size is fixed at {shape[3]} x {shape[2]}; leave out --size")
    given = size or metadata.get("imgsz") if any_size else shape[2:]
    if not given:
        raise FileError(path, "it does not say what size it was trained at; give --size")
    height, width = np.broadcast_to(given, 2).tolist()

    dtype = onnx.helper.tensor_dtype_to_np_dtype(inputs[0].type.tensor_type.elem_type)
    try:
        runtime = Runtime(model.SerializeToString())
        grey = np.full((1, height, width, 3) if channels_last else (1, 3, height, width), 0.5, dtype)
        outputs = runtime.run(**{inputs[0].name: grey})
    except Exception as error:  # onnxruntime's errors share no base class
        raise FileError(path, f"onnxruntime cannot run it at {width} x {height}; {way_out}") from error
    classes = _classes(path, names or metadata.get("names"))
    answer = outputs[runtime.outputs[0]]
    return Foreign(
        path,
        _for_boards(model, path),
        metadata,
        classes,
        (width, height),
        any_size,
        channels_last,
        from_yolo,
        dtype,
        answer,
    )


def _load(path: Path) -> onnx.ModelProto:
    if path.stat().st_size > MAX_BYTES:
        raise FileError(path, f"it is over the limit of {MAX_BYTES // 10**6} MB for a model; check the path")
    try:
        model = onnx.load_model_from_string(path.read_bytes())
    except DecodeError:
        model = onnx.ModelProto()
    if not model.graph.node:
        raise FileError(path, f"it is not an ONNX file; {EXPORT_AGAIN}")
    if any(each.data_location == onnx.TensorProto.EXTERNAL for each in model.graph.initializer):
        raise FileError(path, f"its weights are in another file; {EXPORT_AGAIN}")
    return model


def _literal(text: str) -> Any:
    """Ultralytics stores each value as Python prints it."""
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text


def _classes(path: Path, names: Any) -> list[str]:
    if isinstance(names, dict):
        names = [names[number] for number in sorted(names, key=natural_order)]
    if not names or not isinstance(names, list | tuple):
        raise FileError(path, "it does not name its classes; give them in order, as --names unripe,ripe")
    classes = [str(name).strip() for name in names]
    if len(set(classes)) < len(classes) or "" in classes:
        raise FileError(path, "its classes need a different name each; give them in order with --names")
    return classes


def _for_boards(model: onnx.ModelProto, path: Path) -> onnx.ModelProto:
    """At Ripeline's opset if ONNX can convert it, or else at the nearest one that boards run."""
    opset = max(entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx"))
    for wanted in range(OPSET, NEWEST_OPSET + 1):
        if wanted == opset:
            return model
        try:
            converted = version_converter.convert_version(model, wanted)
            onnx.checker.check_model(converted)
        except (RuntimeError, version_converter.ConvertError, onnx.checker.ValidationError):
            continue
        return converted
    raise FileError(path, f"boards cannot run its opset, {opset}; {EXPORT_AGAIN}")
