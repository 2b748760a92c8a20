"""Everything that makes a model, on a workstation."""

import edge  # noqa: F401  (switches telemetry off before anything here loads onnxruntime)
