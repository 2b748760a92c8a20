"""A trained network as a model file, checked against PyTorch."""

import copy
import io
import warnings
from collections.abc import Sequence

import numpy as np
import onnx
import torch

from edge.errors import RipelineError
from edge.model.card import Card
from edge.model.runtime import Runtime
from edge.vision.boxes import letterbox
from export.finders.network import Deployed, Network
from export.graphs.model_file import IR_VERSION, OPSET, sealed

TOLERANCES = {"boxes": 0.5, "probabilities": 0.005, "outlines": 0.005}


def exported(network: Network, card: Card, pictures: Sequence[np.ndarray]) -> bytes:
    assert card.detect is not None
    deployed = Deployed(copy.deepcopy(network).cpu()).eval()
    images = [letterbox(rgb, card.detect)[0] for rgb in pictures]
    names = list(TOLERANCES)[: 3 if network.outline else 2]
    graph = io.BytesIO()
    # The newer exporter begins at opset 18, and the older one warns at length that it is the older one.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            deployed,
            (torch.from_numpy(images[0]),),
            graph,
            input_names=["image"],
            output_names=names,
            dynamic_axes={"image": {0: "height", 1: "width"}} | {name: {0: "cells"} for name in names},
            opset_version=OPSET,
            dynamo=False,
        )
    model = onnx.load_model_from_string(graph.getvalue())
    model.ir_version = IR_VERSION
    content = sealed(model, card)

    runtime = Runtime(content)
    for image in [*images, np.rot90(images[0]).copy()]:
        outputs = runtime.run(image=image)
        with torch.no_grad():
            expected = deployed(torch.from_numpy(image))
        for name, values in zip(names, expected, strict=True):
            if not np.allclose(outputs[name], values, rtol=0.002, atol=TOLERANCES[name]):
                raise RipelineError(
                    f"the exported model's `{name}` differ from the trained one's; choose another backbone"
                )
    return content
