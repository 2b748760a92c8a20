"""Whether a model's convolutions in int8 would be faster and give the same grades.

    python benchmarks/int8.py MODEL.onnx TRAINING_PHOTOS TEST_PHOTOS OUT.onnx

OUT.onnx is a model like any other, so `ripeline emulate` can try it on Arm.
"""

import sys
from pathlib import Path

import onnx

from edge import Grader
from edge.grading.timing import milliseconds
from edge.vision.photos import list_photos
from export.graphs.model_file import sealed
from export.training.cutting import crop_of

# isort: split
from onnxruntime import quantization  # after `edge`, which switches its telemetry off

PHOTOS = 60


def spread(folder):
    files = list_photos(folder)
    return files[:: max(1, len(files) // PHOTOS)]


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, inputs):
        self._inputs = iter(inputs)

    def get_next(self):
        return next(self._inputs, None)


def main(model, training, test, out):
    exact = Grader(model)
    inputs = [
        {"image": c.rgb, "mask": c.mask} for c in (crop_of(f, exact.card.crop) for f in spread(training))
    ]
    quantization.quant_pre_process(model, out, skip_symbolic_shape=True)
    quantization.quantize_static(
        out,
        out,
        Calibration(inputs),
        op_types_to_quantize=["Conv"],
        per_channel=True,
        reduce_range=True,
        activation_type=quantization.QuantType.QUInt8,
    )
    out.write_bytes(sealed(onnx.load(out), exact.card))
    small = Grader(out)
    same = [exact.grade_file(file)[0].label == small.grade_file(file)[0].label for file in spread(test)]
    for name, grader in (("float32", exact), ("int8", small)):
        print(f"{name:<8}{milliseconds(lambda: grader.runtime.run(**inputs[0])):6.2f} ms")  # noqa: B023
    print(f"the same grade on {sum(same)} of {len(same)} photos")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
