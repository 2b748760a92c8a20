"""MobileNetV3-Small as an ONNX graph, built straight from timm's weights so that it needs no PyTorch."""

from collections.abc import Iterator, Mapping

import numpy as np

from export.graphs.ops import Var, floats, op, shape_of

HUB_NAME = "timm/mobilenetv3_small_100.lamb_in1k"
_STAGES = ((2, 1), (2, 2), (2, 3), (1, 2), (2, 1))  # the first block's stride, and how many blocks are used
_RELU_STAGES = 2  # later ones use hard swish
_IMAGENET_MEAN = np.reshape([0.485, 0.456, 0.406], (1, 3, 1, 1)) * 255
_IMAGENET_DEVIATION = np.reshape([0.229, 0.224, 0.225], (1, 3, 1, 1)) * 255


class MobileNet:
    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self._weights = {**weights, "conv_stem.weight": weights["conv_stem.weight"] / _IMAGENET_DEVIATION}

    def maps(self, rgb: Var, mask: Var) -> Iterator[tuple[str, Var]]:
        """Each block's feature maps under timm's name for it. Outside the mask the network sees grey."""
        x = op.mul(op.sub(rgb, floats(_IMAGENET_MEAN)), mask)
        x = op.hard_swish(self._conv(x, "conv_stem", "bn1", stride=2))
        for stage, (stride, count) in enumerate(_STAGES):
            for index in range(count):
                name = f"blocks.{stage}.{index}"
                inner, x = self._block(x, name, stride if index == 0 else 1, relu=stage < _RELU_STAGES)
                yield f"{name}.inner", inner
                yield name, x

    def _block(self, x: Var, name: str, stride: int, relu: bool) -> tuple[Var, Var]:
        """An inverted residual: its wide inner maps, and its output."""
        activate = op.relu if relu else op.hard_swish
        if f"{name}.conv_pwl.weight" in self._weights:
            inner = activate(self._conv(x, f"{name}.conv_pw", f"{name}.bn1"))
            inner = activate(self._conv(inner, f"{name}.conv_dw", f"{name}.bn2", stride))
            out = self._conv(self._excite(inner, name), f"{name}.conv_pwl", f"{name}.bn3")
        else:
            inner = activate(self._conv(x, f"{name}.conv_dw", f"{name}.bn1", stride))
            out = self._conv(self._excite(inner, name), f"{name}.conv_pw", f"{name}.bn2")
        return inner, op.add(out, x) if shape_of(out) == shape_of(x) else out

    def _excite(self, x: Var, name: str) -> Var:
        if f"{name}.se.conv_reduce.weight" not in self._weights:
            return x
        squeezed = op.relu(self._conv(op.global_average_pool(x), f"{name}.se.conv_reduce"))
        return op.mul(x, op.hard_sigmoid(self._conv(squeezed, f"{name}.se.conv_expand"), alpha=1 / 6))

    def _conv(self, x: Var, name: str, norm: str | None = None, stride: int = 1) -> Var:
        """A convolution, with the batch normalisation that follows it folded in."""
        kernel = self._weights[f"{name}.weight"]
        if norm is None:
            bias = self._weights[f"{name}.bias"]
        else:
            gain = self._weights[f"{norm}.weight"] / np.sqrt(self._weights[f"{norm}.running_var"] + 1e-5)
            kernel = kernel * gain[:, None, None, None]
            bias = self._weights[f"{norm}.bias"] - self._weights[f"{norm}.running_mean"] * gain
        side, groups = kernel.shape[2], shape_of(x)[1] // kernel.shape[1]
        return op.conv(
            x, floats(kernel), floats(bias), strides=[stride] * 2, pads=[side // 2] * 4, group=groups
        )
