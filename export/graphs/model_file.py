"""From graph outputs to the bytes of a model file that every board's runtime loads."""

import hashlib

import onnx
import spox

from edge.model.card import METADATA_KEY, Card, Seal
from edge.model.runtime import Runtime
from export.graphs.ops import Var

IR_VERSION = 8
OPSET = 17
ML_OPSET = 3


def build(inputs: dict[str, Var], outputs: dict[str, Var]) -> onnx.ModelProto:
    model = spox.build(inputs, outputs)
    model.ir_version = IR_VERSION
    for entry in model.opset_import:
        if not entry.domain:  # spox declares the oldest opset that has its operators as they are in ours
            entry.version = max(entry.version, OPSET)
    return model


def sealed(model: onnx.ModelProto, card: Card) -> bytes:
    """The finished file: the graph, then its card with a checksum and a self-test."""
    del model.metadata_props[:]
    model.producer_name = "ripeline"
    graph = model.SerializeToString()
    seal = Seal(
        graph_bytes=len(graph),
        graph_sha256=hashlib.sha256(graph).hexdigest(),
        self_test=Runtime(graph).self_test(),
    )
    entry = onnx.StringStringEntryProto(
        key=METADATA_KEY, value=card.model_copy(update={"seal": seal}).model_dump_json()
    )
    # Joined protocol buffers read as one, which lets the card vouch for the bytes before it.
    return graph + onnx.ModelProto(metadata_props=[entry]).SerializeToString()
