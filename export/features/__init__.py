"""Features, each written once as an ONNX graph: a function from a `Region` and its settings to `Columns`."""

from collections.abc import Callable

from export.features import colour, cooccurrence, frequency, gradients, shapes
from export.features.learnt import mobilenet
from export.features.palette import palette
from export.features.region import Columns

FEATURES: dict[str, Callable[..., Columns]] = {
    "mean-rgb": colour.mean_rgb,
    "mean-hsv": colour.mean_hsv,
    "mean-lab": colour.mean_lab,
    "colour-statistics": colour.colour_statistics,
    "colour-moments": colour.colour_moments,
    "hue-histogram": colour.hue_histogram,
    "grey-histogram": colour.grey_histogram,
    "glcm": cooccurrence.glcm,
    "glcm-summary": cooccurrence.glcm_summary,
    "bglam": cooccurrence.bglam,
    "gabor": frequency.gabor,
    "fourier": frequency.fourier,
    "hog": gradients.hog,
    "shape": shapes.shape,
    "rst": shapes.rst,
    "mobilenet": mobilenet,
    "palette": palette,
}
