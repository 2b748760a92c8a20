"""Fitted scikit-learn estimators as part of a graph."""

import spox
from skl2onnx import convert_sklearn
from skl2onnx.common.data_types import FloatTensorType
from sklearn.base import BaseEstimator, is_classifier

from export.graphs.model_file import ML_OPSET, OPSET
from export.graphs.ops import Var, shape_of


def converted(estimator: BaseEstimator, rows: Var) -> Var:
    """A classifier's probabilities, or else the estimator's only output."""
    model = convert_sklearn(
        estimator,
        initial_types=[("rows", FloatTensorType(list(shape_of(rows))))],
        options={id(estimator): {"zipmap": False}} if is_classifier(estimator) else None,
        target_opset={"": OPSET, "ai.onnx.ml": ML_OPSET},
    )
    # skl2onnx may list a domain twice, and declares one column for any regressor.
    versions = {entry.domain: entry.version for entry in model.opset_import} | {"": OPSET}
    del model.opset_import[:]
    for domain, version in versions.items():
        model.opset_import.add(domain=domain, version=version)
    for size in model.graph.output[-1].type.tensor_type.shape.dim:
        size.Clear()
    return list(spox.inline(model)(rows).values())[-1]
