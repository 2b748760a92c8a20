"""Pretrained weights: from a folder, or once from the model hub."""

from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from edge.errors import FileError, RipelineError

FILE_NAME = "model.safetensors"


def weights_file(hub_name: str, folder: Path | None) -> Path:
    if folder is not None:
        return next(filter(Path.is_file, [folder, folder / hub_name / FILE_NAME]), folder / FILE_NAME)
    import huggingface_hub as hub

    if isinstance(cached := hub.try_to_load_from_cache(hub_name, FILE_NAME), str):
        return Path(cached)
    try:
        return Path(hub.hf_hub_download(hub_name, FILE_NAME))
    except Exception as error:  # each HTTP library under the hub client has errors of its own
        raise RipelineError(
            f"the weights of {hub_name} could not be fetched from huggingface.co; connect once, or give "
            f"--weights FOLDER with its {FILE_NAME}, or use --recipe handcrafted, which needs none"
        ) from error


def read_weights(hub_name: str, folder: Path | None) -> dict[str, np.ndarray]:
    path = weights_file(hub_name, folder)
    try:
        return load_file(path)
    except (OSError, SafetensorError) as error:
        raise FileError(
            path, f"it is missing or damaged; download it from huggingface.co/{hub_name}"
        ) from error
