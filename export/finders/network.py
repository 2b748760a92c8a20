"""A one-stage, anchor-free detector: any timm backbone, a top-down neck, and a head at one stride."""

from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torchvision.ops import Conv2dNormActivation

from edge.vision.outlines import RAYS
from export.finders.backbone import backbone_for
from export.finders.pooling import box_means
from export.finders.recipe import COARSEST_STRIDE, Plan

WIDTH = 64
GRADED_PART = 0.7  # of a box, each way; its corners show the ground and the neighbours


class Cells(NamedTuple):
    """What each cell of each picture predicts."""

    centres: Tensor  # cells x 2, in pixels
    xyxy: Tensor  # pictures x cells x 4
    presence: Tensor  # pictures x cells, logits
    classes: Tensor  # pictures x cells x classes, logits
    reaches: Tensor | None  # pictures x cells x rays


class Network(nn.Module):
    def __init__(self, plan: Plan, class_count: int, weights: Path | None = None) -> None:
        super().__init__()
        self.stride, self.class_count, self.boldness = plan.stride, class_count, plan.boldness
        self.backbone = backbone_for(plan, weights)
        channels = self.backbone.feature_info.channels()
        self.laterals = nn.ModuleList(Conv2dNormActivation(count, WIDTH, 1) for count in channels)
        # A backbone that stops early cannot see the whole of a large fruit, so the neck goes on for it.
        shallow = plan.deepest < COARSEST_STRIDE
        self.wider_view = nn.Sequential(nn.AvgPool2d(2), _Mixer(), _Mixer()) if shallow else None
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
        self.outline = nn.Conv2d(WIDTH, RAYS, 1) if plan.outlines else None

        colours = self.backbone.pretrained_cfg
        self.register_buffer("mean", 255 * torch.tensor(colours["mean"]).view(3, 1, 1))
        self.register_buffer("gain", 1 / 255 / torch.tensor(colours["std"]).view(3, 1, 1))

    def forward(self, images: Tensor) -> Cells:
        """`images` is pictures x height x width x 3, uint8."""
        levels = self.backbone((images.permute(0, 3, 1, 2).float() - self.mean) * self.gain)
        narrowed = [layer(x) for layer, x in zip(self.laterals, levels, strict=True)]
        if self.wider_view:
            narrowed.append(self.wider_view(narrowed[-1]))
        neck = self.tower(_top_down(narrowed))
        votes = [layer(x) for layer, x in zip(self.classify, [*levels, neck], strict=True)]
        classes = (_top_down(votes[:-1]) + votes[-1]).flatten(2).transpose(1, 2)

        located = self.locate(neck).flatten(2).transpose(1, 2)
        rows, columns = (torch.arange(count, device=neck.device) for count in neck.shape[2:])
        grid = torch.stack(torch.meshgrid(rows, columns, indexing="ij")[::-1], dim=-1)
        centres = (grid.reshape(-1, 2).float() + 0.5) * self.stride
        reach = located[..., :4].clamp(-5, 4).exp() * (2 * self.stride)
        xyxy = torch.cat([centres - reach[..., :2], centres + reach[..., 2:]], dim=-1)
        reaches = self.outline and 1 + 0.1 * self.outline(neck).flatten(2).transpose(1, 2)
        return Cells(centres, xyxy, located[..., 4], classes, reaches)


class Deployed(nn.Module):
    """The network with the input and outputs of a model file."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        cells = self.network(image[None])
        slope, offset = self.network.boldness
        presence = (slope * cells.presence + offset).sigmoid()
        outlines = () if cells.reaches is None else (cells.reaches[0].clamp(0.2, 1.4),)
        chances = self._chances(cells, image) if self.network.class_count > 1 else 1
        return cells.xyxy[0], presence[0, :, None] * chances, *outlines

    def _chances(self, cells: Cells, image: Tensor) -> Tensor:
        xyxy, stride = cells.xyxy[0], self.network.stride
        # Each cell saw one patch of skin, so a box is graded by all the cells in it.
        middles = (xyxy[:, :2] + xyxy[:, 2:]) / 2
        radii = (GRADED_PART * (xyxy[:, 2:] - middles)).clamp(min=stride / 2)
        size_wh = cells.centres[-1] + stride / 2
        graded = torch.cat([(middles - radii) / size_wh, (middles + radii) / size_wh], dim=1)
        maps = cells.classes[0].T.reshape(-1, image.shape[0] // stride, image.shape[1] // stride)
        return box_means(maps, graded).softmax(dim=-1)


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
