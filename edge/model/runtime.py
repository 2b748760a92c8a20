"""Running an ONNX graph, and the fixed input that shows whether it runs right here."""

import hashlib
from functools import cached_property
from pathlib import Path

import numpy as np
import onnxruntime as ort

SELF_TEST_VALUES = 16
SCENE = (
    "scene"  # in a file with a finder and a grader: given a picture the one runs, and given none the other
)
_NO_SCENE = np.zeros((0, 0, 3), np.uint8)
_TENSORRT = "TensorrtExecutionProvider"
_PROVIDERS = (_TENSORRT, "CUDAExecutionProvider", "CPUExecutionProvider")  # the best first


class Runtime:
    def __init__(self, graph: bytes, threads: int = 1) -> None:
        options = ort.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4  # failures arrive as exceptions
        # Spinning workers would take the cores that capture and gates need.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        usable = [name for name in _PROVIDERS if name in ort.get_available_providers()]
        providers = [(name, _engine_cache(graph) if name == _TENSORRT else {}) for name in usable]
        self._session = ort.InferenceSession(graph, options, providers=providers)
        # It would keep a second copy of the model, to change provider unannounced after a failure.
        self._session.disable_fallback()
        self._session._model_bytes = None
        self.inputs: dict[str, list[int]] = {each.name: each.shape for each in self._session.get_inputs()}
        self.outputs: list[str] = [each.name for each in self._session.get_outputs()]
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        self.provider: str = self._session.get_providers()[0]

    def run(self, **inputs: np.ndarray | None) -> dict[str, np.ndarray]:
        """Inputs that this graph has no use for are left out."""
        inputs = {SCENE: _NO_SCENE} | inputs
        results = self._session.run(None, {name: inputs[name] for name in self.inputs})
        return {name: values for name, values in zip(self.outputs, results, strict=True) if values.size}

    def find(self, scene: np.ndarray) -> dict[str, np.ndarray]:
        """A finder's candidates."""
        if SCENE in self.inputs:
            return self.run(**self._patterns | {SCENE: scene})
        outputs = self.run(image=scene)  # a detector, which is a finder with no grader
        return outputs | {"scores": outputs["probabilities"]}

    def self_test(self) -> dict[str, list[float]]:
        results = self.run(**self._patterns)
        if SCENE in self.inputs:
            results |= self.run(**self._patterns | {SCENE: _NO_SCENE})
        return {name: values.ravel()[:SELF_TEST_VALUES].tolist() for name, values in results.items()}

    @cached_property
    def _patterns(self) -> dict[str, np.ndarray]:
        return {name: _test_pattern(name, shape) for name, shape in self.inputs.items()}


def _engine_cache(graph: bytes) -> dict[str, object]:
    """An engine takes minutes to build. TensorRT would find it by node names, which retraining keeps."""
    folder = Path.home() / ".cache" / "ripeline" / "tensorrt" / hashlib.sha256(graph).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    return {"trt_engine_cache_enable": True, "trt_engine_cache_path": str(folder)}


def _test_pattern(name: str, shape: list[int]) -> np.ndarray:
    """Whole numbers only, so that every processor makes the same pattern."""
    shape = [size if isinstance(size, int) else 192 for size in shape]
    if name == "sensors":
        return np.ones(shape, np.float32)
    if name == "mask":
        return np.ones(shape, np.uint8)
    row, column, channel = np.indices(shape, sparse=True)
    return (
        (row * (channel + 1) + column * (3 - channel) + 40 * ((row // 7 + column // 11) % 2)) % 256
    ).astype(np.uint8)
