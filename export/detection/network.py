"""A one-stage, anchor-free detector: any timm backbone, a top-down neck, and a head at one stride."""

import logging
from pathlib import Path
from typing import NamedTuple

import timm
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torchvision.ops import Conv2dNormActivation

from edge.errors import FileError, RipelineError, suggest
from export.detection.recipe import COARSEST_STRIDE, Plan
from export.features.weights import weights_file

WIDTH = 64
FROZEN_STRIDE = 4  # pretrained layers this fine see edges and colours; they cost most to train and gain least

logging.getLogger("timm").setLevel(logging.ERROR)  # it warns that ImageNet's classifier goes unused


class Cells(NamedTuple):
    """What each cell of each picture predicts."""

    centres: Tensor  # cells x 2, in pixels
    xyxy: Tensor  # pictures x cells x 4
    presence: Tensor  # pictures x cells, logits
    classes: Tensor  # pictures x cells x classes, logits


class Network(nn.Module):
    def __init__(self, plan: Plan, class_count: int, weights: Path | None = None) -> None:
        super().__init__()
        self.stride = plan.stride
        self.backbone = _backbone(plan, weights)
        channels = self.backbone.feature_info.channels()
        self.laterals = nn.ModuleList(Conv2dNormActivation(count, WIDTH, 1) for count in channels)
        self.tower = nn.Sequential(_Mixer(), _Mixer(), _Mixer())
        self.locate = nn.Conv2d(WIDTH, 5, 1)
        # Classes are read straight from every level, as the narrow neck would lose fine shades of ripeness.
        self.classify = nn.ModuleList(
            nn.Sequential(nn.Dropout2d(0.1), nn.Conv2d(count, class_count, 1)) for count in [*channels, WIDTH]
        )
        for layer in (self.locate, *(each[1] for each in self.classify)):
            nn.init.normal_(layer.weight, std=0.003)
            nn.init.zeros_(layer.bias)
        nn.init.constant_(self.locate.bias[4:], -2.5)

        colours = self.backbone.pretrained_cfg
        self.register_buffer("mean", 255 * torch.tensor(colours["mean"]).view(3, 1, 1))
        self.register_buffer("gain", 1 / 255 / torch.tensor(colours["std"]).view(3, 1, 1))
        self.frozen = _fine_layers(self.backbone) if plan.pretrained else []
        for layer in self.frozen:
            layer.requires_grad_(False)

    def train(self, mode: bool = True) -> "Network":
        super().train(mode)
        for layer in self.frozen:
            layer.eval()
        return self

    def forward(self, images: Tensor) -> Cells:
        """`images` is pictures x height x width x 3, uint8."""
        levels = self.backbone((images.permute(0, 3, 1, 2).float() - self.mean) * self.gain)
        neck = self.tower(_top_down([layer(x) for layer, x in zip(self.laterals, levels, strict=True)]))
        votes = [layer(x) for layer, x in zip(self.classify, [*levels, neck], strict=True)]
        classes = (_top_down(votes[:-1]) + votes[-1]).flatten(2).transpose(1, 2)

        located = self.locate(neck).flatten(2).transpose(1, 2)
        rows, columns = (torch.arange(count, device=neck.device) for count in neck.shape[2:])
        grid = torch.stack(torch.meshgrid(rows, columns, indexing="ij")[::-1], dim=-1)
        centres = (grid.reshape(-1, 2).float() + 0.5) * self.stride
        reach = located[..., :4].clamp(-5, 4).exp() * (2 * self.stride)
        xyxy = torch.cat([centres - reach[..., :2], centres + reach[..., 2:]], dim=-1)
        return Cells(centres, xyxy, located[..., 4], classes)


class Deployed(nn.Module):
    """The network with the input and outputs of a model file."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        cells = self.network(image[None])
        # Presence is taught to fall off around a fruit's middle, so a plain fruit peaks near 0.8, not 1.
        presence = (2.5 * cells.presence + 0.5).sigmoid()
        return cells.xyxy[0], (presence[..., None] * cells.classes.softmax(dim=-1))[0]


class _Mixer(nn.Sequential):
    """A depthwise-separable convolution, added to its input."""

    def __init__(self) -> None:
        super().__init__(
            Conv2dNormActivation(WIDTH, WIDTH, 5, groups=WIDTH, activation_layer=None),
            Conv2dNormActivation(WIDTH, WIDTH, 1),
        )

    def forward(self, features: Tensor) -> Tensor:
        return features + super().forward(features)


def _top_down(levels: list[Tensor]) -> Tensor:
    merged = levels[-1]
    for finer in reversed(levels[:-1]):
        merged = finer + nn.functional.interpolate(merged, scale_factor=2.0)
    return merged


def _backbone(plan: Plan, weights: Path | None) -> nn.Module:
    """The backbone, giving its feature maps from the head's stride down to the coarsest."""
    architecture = plan.backbone.partition(".")[0]
    if not timm.is_model(architecture):
        raise RipelineError(
            f'timm has no backbone "{architecture}"; {suggest(architecture, timm.list_models())}'
        )
    try:
        strides = timm.create_model(plan.backbone, features_only=True).feature_info.reduction()
        wanted = [strides.index(stride) for stride in (8, 16, COARSEST_STRIDE) if stride >= plan.stride]
    except (RuntimeError, ValueError) as error:
        raise RipelineError(
            f'timm gives no feature maps at strides {plan.stride} to 32 for "{plan.backbone}"; '
            "choose a convolutional backbone, such as mobilenetv3_small_100.lamb_in1k"
        ) from error
    options = {"features_only": True, "out_indices": [index - len(strides) for index in wanted]}
    if not plan.pretrained:
        return timm.create_model(plan.backbone, **options)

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


def _fine_layers(backbone: nn.Module) -> list[nn.Module]:
    """The layers that run before the feature map grows coarser than FROZEN_STRIDE."""
    side, order = 2 * COARSEST_STRIDE, []
    hooks = [
        layer.register_forward_hook(lambda layer, _, output: order.append((layer, output.shape[-1])))
        for layer in backbone.modules()
        if isinstance(layer, nn.Conv2d | nn.BatchNorm2d)
    ]
    with torch.no_grad():
        backbone.eval()(torch.zeros(1, 3, side, side))
    for hook in hooks:
        hook.remove()
    last = max(index for index, (_, width) in enumerate(order) if width >= side // FROZEN_STRIDE)
    return [layer for layer, _ in order[: last + 1]]
