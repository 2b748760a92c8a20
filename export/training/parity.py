"""Holding an exported file to the pipeline that was fitted. Some conversions go wrong without any error."""

import numpy as np

from edge.errors import RipelineError
from edge.model.runtime import Runtime
from edge.vision.crop import CropRule
from export.datasets.dataset import Dataset, Sample
from export.heads.examples import Examples
from export.training.cutting import crop_of
from export.training.fitting import Fitted

SAMPLES = 24
TOLERANCE = 2e-3
NEAR_TIES = 0.1  # the share of samples on which rounding may tip a tree or a nearest neighbour


def check_parity(
    content: bytes, fitted: Fitted, dataset: Dataset, examples: Examples, rule: CropRule | None
) -> None:
    runtime, count = Runtime(content), len(dataset.samples)
    chosen = np.arange(0, count, max(1, count // SAMPLES))
    exported = [runtime.run(**inputs_of(dataset.samples[index], rule)) for index in chosen]
    stepwise = any(head.stepwise for head in fitted.predictor.heads)
    for name, expected in fitted.outputs(examples.plain[chosen]).items():
        expected = expected.reshape(len(chosen), -1)
        found = np.reshape([each[name] for each in exported], expected.shape)
        scale = float(examples.truth.std()) if name == "value" else 1.0
        agrees = np.isclose(found, expected, rtol=TOLERANCE, atol=TOLERANCE * scale).all(axis=1)
        if np.mean(~agrees) > NEAR_TIES * (stepwise and name == fitted.task.output):
            gap = np.abs(found - expected).max()
            raise RipelineError(
                f"the exported `{name}` differs from the fitted model's by {gap:.3g}, "
                "so nothing was written; try another classifier, and report this"
            )


def inputs_of(sample: Sample, rule: CropRule | None) -> dict[str, np.ndarray]:
    crop = crop_of(sample.photo, rule, sample.find) if rule and sample.photo else None
    picture = {"image": crop.rgb, "mask": crop.mask} if crop else {}
    return picture | {"sensors": np.array(sample.readings, np.float32)}
