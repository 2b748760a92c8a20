"""A timm backbone, cut to the levels that a detector reads and made ready for fine-tuning."""

import logging
from itertools import pairwise
from pathlib import Path
from typing import Any

import timm
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from timm.layers import BatchNormAct2d
from torch import Tensor, nn
from torch.nn.utils.parametrize import register_parametrization

from edge.errors import FileError, RipelineError, suggest
from export.features.weights import weights_file
from export.finders.recipe import COARSEST_STRIDE, USUAL_BACKBONE, Plan

FROZEN_STRIDE = 8  # layers this fine see colour and texture; they cost most to tune, and gain least

logging.getLogger("timm").setLevel(logging.ERROR)  # it warns that ImageNet's classifier goes unused


def backbone_for(plan: Plan, weights: Path | None) -> nn.Module:
    """It gives its feature maps from the head's stride down to the deepest."""
    architecture = plan.backbone.partition(".")[0]
    if not timm.is_model(architecture):
        raise RipelineError(
            f'timm has no backbone "{architecture}"; {suggest(architecture, timm.list_models())}'
        )
    try:
        strides = timm.create_model(plan.backbone, features_only=True).feature_info.reduction()
        wanted = [strides.index(stride) for stride in (8, 16, 32) if plan.stride <= stride <= plan.deepest]
        options = {"features_only": True, "out_indices": [index - len(strides) for index in wanted]}
        if plan.deepest < COARSEST_STRIDE:  # timm's usual wrapper would still run the deeper layers
            options["feature_cls"] = "getter"
        untrained = timm.create_model(plan.backbone, **options)
    except (RuntimeError, ValueError, AttributeError) as error:
        raise RipelineError(
            f'timm gives no feature maps at strides {plan.stride} to {plan.deepest} for "{plan.backbone}"; '
            f"choose a convolutional backbone, such as {USUAL_BACKBONE}"
        ) from error
    return _for_fine_tuning(_pretrained(plan, weights, options)) if plan.pretrained else untrained


def _pretrained(plan: Plan, weights: Path | None, options: dict[str, Any]) -> nn.Module:
    hub_name = timm.get_pretrained_cfg(plan.backbone).hf_hub_id or f"timm/{plan.backbone}"
    try:
        file = weights_file(hub_name, weights)
    except RipelineError as error:
        raise RipelineError(
            f"the weights of {hub_name} could not be fetched from huggingface.co; connect once, or give "
            "--weights FOLDER with its model.safetensors, or put `pretrained = false` in the recipe"
        ) from error
    wrong = FileError(file, f"these are not the weights of {hub_name}; download them again")
    try:
        stored = load_file(file).values()
        backbone = timm.create_model(
            plan.backbone, True, pretrained_cfg_overlay={"file": str(file)}, **options
        )
    except (OSError, RuntimeError, SafetensorError) as error:
        raise wrong from error
    # Some of timm's backbones skip names that they do not know, and would stay random without a word.
    if not any(torch.equal(each.float(), next(backbone.parameters())) for each in stored):
        raise wrong
    return backbone


class _Rescaled(nn.Module):
    """A batch normalisation's factor, on the weights of the convolution before it."""

    def __init__(self, norm: nn.BatchNorm2d) -> None:
        super().__init__()
        self.gain = norm.weight
        self.register_buffer("spread", (norm.running_var + norm.eps).sqrt())

    def forward(self, weight: Tensor) -> Tensor:
        return weight * (self.gain / self.spread).view(-1, 1, 1, 1)


def _for_fine_tuning(backbone: nn.Module) -> nn.Module:
    """Normalisation keeps ImageNet's statistics, since a few windows' would not hold for whole photos.

    That lets it fold into the convolutions, which saves a sixth of training's time.
    """
    side, calls = 2 * COARSEST_STRIDE, []
    names = {layer: name for name, layer in backbone.named_modules()}
    hooks = [
        layer.register_forward_hook(lambda layer, given, made: calls.append((layer, given[0], made)))
        for layer in names
        if isinstance(layer, nn.Conv2d | nn.BatchNorm2d)
    ]
    with torch.no_grad():
        backbone.eval()(torch.zeros(1, 3, side, side))
    for hook in hooks:
        hook.remove()

    for (conv, _, made), (norm, given, _) in pairwise(calls):
        if given is made and type(conv) is nn.Conv2d and type(norm) in (nn.BatchNorm2d, BatchNormAct2d):
            rescaled, offset = _Rescaled(norm), 0 if conv.bias is None else conv.bias
            conv.bias = nn.Parameter(norm.bias + (offset - norm.running_mean) * norm.weight / rescaled.spread)
            register_parametrization(conv, "weight", rescaled)
            backbone.set_submodule(names[norm], getattr(norm, "act", nn.Identity()))
    last = max(index for index, (*_, made) in enumerate(calls) if made.shape[-1] >= side // FROZEN_STRIDE)
    for layer, *_ in calls[: last + 1]:
        layer.requires_grad_(False)
    return backbone
