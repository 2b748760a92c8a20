"""The two large models: DINOv2 tells what things look like, and SAM 2 where they end."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from transformers import Dinov2Model, Sam2Config, Sam2Model

from edge.errors import RipelineError
from edge.vision.crop import resize

DESCRIBER, TRACER = "facebook/dinov2-small", "facebook/sam2.1-hiera-tiny"
PATCH_PX = 14
TRACED_PX = 768  # SAM was made for 1024, where it takes twice as long and outlines fruit no better
_MEAN, _SPREAD = np.array([[124, 116, 104], [58.4, 57.1, 57.4]], np.float32)
_DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

transformers.logging.set_verbosity_error()  # it warns that SAM's layers for video go unused
transformers.logging.disable_progress_bar()


class Describer:
    """All descriptions have unit length, so that a product of two is their likeness."""

    def __init__(self, weights: Path | None) -> None:
        self._model = _pretrained(Dinov2Model, DESCRIBER, weights).to(_DEVICE)

    @torch.inference_mode()
    def describe(self, pictures: Sequence[np.ndarray], longest: int) -> tuple[np.ndarray, np.ndarray]:
        """Each picture as a whole, and as rows x columns of patches. All take the first one's proportions."""
        shape = np.array(pictures[0].shape[:2])
        rows, columns = (shape * longest / shape.max() / PATCH_PX).round().clip(1).astype(int).tolist()
        tokens = self._model(_batch(pictures, columns * PATCH_PX, rows * PATCH_PX)).last_hidden_state
        tokens = torch.nn.functional.normalize(tokens, dim=-1).cpu().numpy()
        return tokens[:, 0], tokens[:, 1:].reshape(len(pictures), rows, columns, -1)


class Tracer:
    """Call `look_at`, then `trace`."""

    def __init__(self, weights: Path | None) -> None:
        config = _pretrained(Sam2Config, TRACER, weights)
        config.prompt_encoder_config.image_size = TRACED_PX
        config.vision_config.backbone_feature_sizes = [[TRACED_PX // stride] * 2 for stride in (4, 8, 16)]
        self._model = _pretrained(Sam2Model, TRACER, weights, config=config).to(_DEVICE)

    @torch.inference_mode()
    def look_at(self, rgb: np.ndarray) -> None:
        self._embeddings = self._model.get_image_embeddings(_batch([rgb], TRACED_PX, TRACED_PX))

    @torch.inference_mode()
    def trace(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Three things that each point may lie on, as maps that are above 0 inside, and SAM's faith in each.

        Points are x and y, from 0 to 1. The maps are square, and stretch over the whole picture.
        """
        prompts = torch.tensor(points * TRACED_PX, dtype=torch.float32, device=_DEVICE)[None, :, None]
        labels = torch.ones(prompts.shape[:3], dtype=torch.long, device=_DEVICE)
        answer = self._model(image_embeddings=self._embeddings, input_points=prompts, input_labels=labels)
        return answer.pred_masks[0].flatten(0, 1).cpu().numpy(), answer.iou_scores.flatten().cpu().numpy()


def _batch(pictures: Sequence[np.ndarray], width: int, height: int) -> torch.Tensor:
    scaled = (np.stack([resize(rgb, width, height) for rgb in pictures]) - _MEAN) / _SPREAD
    return torch.from_numpy(scaled).permute(0, 3, 1, 2).to(_DEVICE)


def _pretrained(kind: Any, hub_name: str, weights: Path | None, **options: Any) -> Any:
    try:
        return kind.from_pretrained(weights / hub_name if weights else hub_name, **options)
    except (OSError, ValueError) as error:
        raise RipelineError(
            f"{hub_name} could not be loaded; connect once to huggingface.co, or give --weights FOLDER "
            f"with its config.json and model.safetensors in FOLDER/{hub_name}"
        ) from error
