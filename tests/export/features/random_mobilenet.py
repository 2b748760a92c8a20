"""Random weights under timm's names for MobileNetV3-Small."""

import numpy as np
from safetensors.numpy import save_file

# name: kernel side, inner channels, squeezed channels, output channels
BLOCKS = {
    "0.0": (3, 16, 8, 16),
    "1.0": (3, 72, 0, 24),
    "1.1": (3, 88, 0, 24),
    "2.0": (5, 96, 24, 40),
    "2.1": (5, 240, 64, 40),
    "2.2": (5, 240, 64, 40),
    "3.0": (5, 120, 32, 48),
    "3.1": (5, 144, 40, 48),
    "4.0": (5, 288, 72, 96),
}


def write_random_weights(path):
    rng, weights = np.random.default_rng(0), {}

    def conv(name, outputs, inputs, side=1, norm=None):
        weights[f"{name}.weight"] = rng.normal(0, (inputs * side**2) ** -0.5, (outputs, inputs, side, side))
        weights[f"{norm or name}.bias"] = rng.normal(0, 0.1, outputs)
        for part in ("weight", "running_var", "running_mean") if norm else ():
            weights[f"{norm}.{part}"] = rng.uniform(0.8, 1.2, outputs) - (part == "running_mean")

    conv("conv_stem", 16, 3, 3, "bn1")
    channels = 16
    for block, (side, inner, squeezed, outputs) in BLOCKS.items():
        layers = [("conv_dw", inner, 1, side), ("conv_pw", outputs, inner, 1)]
        if inner != channels:
            layers = [("conv_pw", inner, channels, 1), layers[0], ("conv_pwl", outputs, inner, 1)]
        for number, (name, *shape) in enumerate(layers, 1):
            conv(f"blocks.{block}.{name}", *shape, norm=f"blocks.{block}.bn{number}")
        if squeezed:
            conv(f"blocks.{block}.se.conv_reduce", squeezed, inner)
            conv(f"blocks.{block}.se.conv_expand", inner, squeezed)
        channels = outputs
    save_file({name: values.astype(np.float32) for name, values in weights.items()}, path)
