"""A network as it learns: one epoch at a time, saved between them."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from edge.errors import RipelineError
from export.annotations.boxed import BoxedPhoto
from export.finders.losses import losses
from export.finders.network import Deployed, Network
from export.finders.recipe import WHOLE_FROM, Plan
from export.finders.scenes import Scene
from export.finders.windows import Batch, batch_of

# A pretrained backbone's share of the learning rate, by its deepest stride. With their normalisation
# fixed, whole backbones blow up at the rate that suits a shortened one.
BACKBONE_RATES = {16: 0.2, 32: 0.07}
WARM_UP = 0.04
AVERAGED_OVER = 0.2  # the share of training that the running average of the weights looks back on

Mix = Callable[[Sequence[Scene], np.random.Generator], list[Scene]]  # moves fruit between scenes


class Learner:
    def __init__(self, plan: Plan, class_count: int, weights: Path | None = None) -> None:
        torch.manual_seed(plan.seed)
        self.plan, self.device = plan, torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.network = Network(plan, class_count, weights).to(self.device, memory_format=torch.channels_last)
        self.averaged = AveragedModel(self.network, use_buffers=True).eval()
        groups: dict[bool, list[torch.Tensor]] = {True: [], False: []}
        for name, values in self.network.named_parameters():
            if values.requires_grad:
                groups[plan.pretrained and name.startswith("backbone")].append(values)
        self.optimiser = torch.optim.AdamW(
            [
                {"params": groups[True], "share": BACKBONE_RATES[plan.deepest]},
                {"params": groups[False], "share": 1.0},
            ],
            weight_decay=0.05,
            fused=True,
        )

    def learn(
        self, photos: Sequence[BoxedPhoto], scene_of: Callable[[BoxedPhoto], Scene], mix: Mix, epoch: int
    ) -> dict[str, float]:
        """As many views as photos. Chance depends on the epoch alone, so a resumed run ends the same."""
        rng = np.random.default_rng([self.plan.seed, epoch])
        torch.manual_seed(int(rng.integers(2**32)))
        steps = math.ceil(len(photos) / self.plan.batch)
        order = drawn(photos, steps * self.plan.batch, rng).reshape(steps, -1)
        memory = max(1.0, AVERAGED_OVER * steps * self.plan.epochs)
        totals: dict[str, float] = defaultdict(float)
        side = self.plan.window if epoch < WHOLE_FROM * self.plan.epochs else None
        self.network.train()
        for step, rows in enumerate(order):
            self._set_rate((epoch + (step + 0.5) / steps) / self.plan.epochs)
            arrays = batch_of(mix([scene_of(photos[row]) for row in rows], rng), side, self.plan.zoom, rng)
            batch = Batch(*(torch.from_numpy(each).to(self.device) for each in arrays))
            parts = losses(self.network(batch.images), batch, self.plan.stride)
            self.optimiser.zero_grad()
            torch.stack(list(parts.values())).sum().backward()
            if not torch.nn.utils.clip_grad_norm_(self.network.parameters(), 5.0).isfinite():
                raise RipelineError("training diverged; lower `learning_rate` in the recipe")
            self.optimiser.step()
            self.averaged.multi_avg_fn = get_ema_multi_avg_fn(
                1 - 1 / min(memory, 1 + (epoch * steps + step) / 2)
            )
            self.averaged.update_parameters(self.network)
            for name, value in parts.items():
                totals[name] += value.item() / steps
        return dict(totals)

    def _set_rate(self, done: float) -> None:
        rate = self.plan.learning_rate * min(done / WARM_UP, 0.51 + 0.49 * math.cos(math.pi * done))
        for group in self.optimiser.param_groups:
            group["lr"] = rate * group["share"]

    @torch.no_grad()
    def run(self, image: np.ndarray) -> dict[str, np.ndarray]:
        """As a model file would answer now."""
        boxes, scores, *_ = Deployed(self.averaged.module)(torch.from_numpy(image).to(self.device))
        return {"boxes": boxes.cpu().numpy(), "scores": scores.cpu().numpy()}

    def state(self) -> dict[str, torch.Tensor]:
        tensors = {f"network/{name}": values for name, values in self.network.state_dict().items()}
        tensors |= {f"averaged/{name}": values for name, values in self.averaged.state_dict().items()}
        for index, moments in self.optimiser.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": values for name, values in moments.items()}
        return {name: values.cpu().contiguous() for name, values in tensors.items()}

    def restore(self, state: dict[str, torch.Tensor]) -> None:
        parts: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
        for key, values in state.items():
            part, name = key.split("/")
            parts[part][name] = values
        self.network.load_state_dict(parts.pop("network"))
        self.averaged.load_state_dict(parts.pop("averaged"))
        moments = {int(index): values for index, values in parts.items()}
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": moments})
        for weights, its_moments in self.optimiser.state.items():  # the fused step needs them laid out alike
            for name in ("exp_avg", "exp_avg_sq"):
                its_moments[name] = torch.empty_like(weights).copy_(its_moments[name])


def drawn(photos: Sequence[BoxedPhoto], count: int, rng: np.random.Generator) -> np.ndarray:
    """Rows of `photos`, shuffled. One whose rarest class is a quarter as common comes twice as often."""
    counts = Counter(name for each in photos for name in each.names)
    commonest = max(counts.values(), default=1)
    rarest = np.array([min(map(counts.__getitem__, each.names), default=commonest) for each in photos])
    edges = np.cumsum(rarest**-0.5)
    return rng.permutation(np.searchsorted(edges, (np.arange(count) + rng.random()) * edges[-1] / count))
