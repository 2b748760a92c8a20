"""Features, each written once as an ONNX graph: a function from a `Region` and its settings to `Columns`."""

from collections.abc import Callable

from export.features.colour import colour_moments
from export.features.cooccurrence import glcm
from export.features.learnt import mobilenet
from export.features.palette import palette
from export.features.region import Columns

FEATURES: dict[str, Callable[..., Columns]] = {
    "colour-moments": colour_moments,
    "glcm": glcm,
    "mobilenet": mobilenet,
    "palette": palette,
}
