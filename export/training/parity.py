"""Holding an exported file to the pipeline that was fitted. Some conversions go wrong without any error."""

from collections.abc import Mapping

import numpy as np

from edge.errors import RipelineError

TOLERANCE = 2e-3


def check_parity(exported: Mapping[str, np.ndarray], fitted: Mapping[str, np.ndarray]) -> None:
    for name, expected in fitted.items():
        if not np.allclose(exported[name], expected, rtol=TOLERANCE, atol=TOLERANCE):
            gap = np.abs(exported[name] - expected).max()
            raise RipelineError(
                f"the exported `{name}` differs from the fitted model's by {gap:.3g}, so nothing was "
                "written; try another classifier, and report this"
            )
