"""Which cells answer for which fruit, and how wrong they are."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torchvision.ops import distance_box_iou_loss

from export.finders.network import Cells
from export.finders.windows import Batch

# Squared distances from a box's centre, where 1 is the ellipse that touches its sides.
LOCATING, CLASSIFYING = 0.4, 0.8
PEAK = 0.15
GOOD_OVERLAP = 0.7  # a cell whose box is this good should be certain of it


def losses(cells: Cells, batch: Batch, stride: int) -> dict[str, Tensor]:
    xyxy, shares = batch.xyxy, batch.shares
    real = shares.any(dim=-1)
    middles = (xyxy[..., :2] + xyxy[..., 2:]) / 2
    # However small a fruit is, the cell nearest to it locates it.
    radii = ((xyxy[..., 2:] - xyxy[..., :2]) / 2).clamp(min=1.15 * stride)
    distances = ((cells.centres[:, None] - middles[:, None]) / radii[:, None]).square().sum(dim=-1)
    distance, owner = distances.masked_fill(~real[:, None], torch.inf).min(dim=-1)

    # Each fruit weighs the same, whatever its size, and its middle weighs most.
    weight = torch.exp(-2 * distance) * (distance < CLASSIFYING)
    weight = weight / torch.zeros_like(xyxy[..., 0]).scatter_add(1, owner, weight).gather(1, owner).clamp(
        1e-6
    )
    fruit_count = real.sum().clamp(min=1)

    near, inside = distance < LOCATING, distance < CLASSIFYING
    true_xyxy, true_shares = (each.take_along_dim(owner[..., None], dim=1) for each in (xyxy, shares))
    box = distance_box_iou_loss(cells.xyxy[near], true_xyxy[near])
    wanted = torch.zeros_like(cells.presence)
    # Presence peaks at the middle of each fruit, so that the cell with the best view of it speaks for it.
    off_centre = distance - distances.amin(dim=1).gather(1, owner)
    wanted[near] = torch.exp(-off_centre[near] / PEAK) * ((1 - box.detach()) / GOOD_OVERLAP).clamp(0, 1)
    crowds, places = batch.unlabelled[:, None], cells.centres[:, None]
    in_crowd = ((places > crowds[..., :2]) & (places < crowds[..., 2:])).all(dim=-1).any(dim=-1)
    presence = binary_cross_entropy_with_logits(
        cells.presence, wanted, (near | ~in_crowd).float(), reduction="sum"
    )
    kind = cross_entropy(cells.classes[inside], true_shares[inside], reduction="none", label_smoothing=0.02)
    parts = {
        "box": 3 * (box * weight[near]).sum() / fruit_count,
        "presence": 1.5 * presence / near.sum().clamp(min=len(xyxy)),
        "class": 2 * (kind * weight[inside]).sum() / fruit_count,
    }
    if cells.reaches is not None:
        true_reaches = batch.reaches.take_along_dim(owner[..., None], dim=1)
        outlined = near & true_reaches[..., 0].isfinite()
        off = (cells.reaches[outlined] - true_reaches[outlined]).abs().mean(dim=-1)
        parts["outline"] = 5 * (off * weight[outlined]).sum() / fruit_count
    return parts
