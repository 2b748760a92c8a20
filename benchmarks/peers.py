"""What people train today, on the sets of docs/accuracy.md. It needs the `detect` extra.

    python benchmarks/peers.py DATA [--peer NAME] [--set NAME]

Each peer sees the whole photo, learns from train/ with one setting for all sets, and is scored once on test/.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import cv2
import numpy as np
import timm
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torchvision.transforms import v2
from transformers import AutoModel

from edge.progress import progress
from edge.vision.photos import list_photos, read_photo

SETS = ("palm-bunches", "shop-apples", "avocados", "coffee-beans", "strawberries")
SIDE, TUNED_SIDE, BATCH, EPOCHS = 224, 160, 32, 12
NORMALISE = v2.Compose(
    [v2.ToDtype(torch.float32, scale=True), v2.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])]
)
HAS_BFLOAT16 = torch.cpu.get_capabilities().get("avx512_bf16", False)
Network = Callable[[torch.Tensor], torch.Tensor]


def read(folder: Path) -> tuple[torch.Tensor, np.ndarray]:
    files = list_photos(folder)
    photos = [cv2.resize(read_photo(file).rgb, (SIDE, SIDE), interpolation=cv2.INTER_AREA) for file in files]
    return torch.tensor(np.array(photos)).permute(0, 3, 1, 2), np.array([file.parent.name for file in files])


def outputs(network: Network, photos: torch.Tensor) -> np.ndarray:
    batches = photos.split(BATCH)
    with torch.no_grad():
        return torch.cat(
            [network(NORMALISE(each)) for each in progress(batches, "Looking", len(batches))]
        ).numpy()


def frozen(
    make: Callable[[], Network], taught: torch.Tensor, names: np.ndarray, new: torch.Tensor
) -> np.ndarray:
    network, head = make(), make_pipeline(StandardScaler(), LogisticRegression(C=0.01, max_iter=2000))
    return head.fit(outputs(network, taught), names).predict(outputs(network, new))


def mobilenet() -> Network:
    return timm.create_model("mobilenetv3_large_100.ra_in1k", pretrained=True, num_classes=0).eval()


def dinov2() -> Network:
    network = AutoModel.from_pretrained("facebook/dinov2-small").eval()

    def describe(photos: torch.Tensor) -> torch.Tensor:
        tokens = network(photos).last_hidden_state
        return torch.cat([tokens[:, 0], tokens[:, 1:].mean(dim=1)], dim=1)

    return describe


def fine_tuned(taught: torch.Tensor, names: np.ndarray, new: torch.Tensor) -> np.ndarray:
    torch.manual_seed(0)
    classes, labels = np.unique(names, return_inverse=True)
    network = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=len(classes))
    network = network.to(memory_format=torch.channels_last)
    vary = v2.Compose([v2.RandomResizedCrop(TUNED_SIDE, (0.5, 1)), v2.RandomHorizontalFlip(), NORMALISE])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-3, EPOCHS * (len(labels) // BATCH))
    for _ in progress(range(EPOCHS), "Fine-tuning", EPOCHS):
        for batch in torch.randperm(len(labels)).split(BATCH)[: len(labels) // BATCH]:
            with torch.autocast("cpu", enabled=HAS_BFLOAT16):
                scores = network(torch.stack([vary(photo) for photo in taught[batch]]))
            torch.nn.functional.cross_entropy(scores.float(), torch.tensor(labels)[batch]).backward()
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
    return classes[outputs(network.eval(), v2.functional.resize(new, [TUNED_SIDE])).argmax(axis=1)]


PEERS = {
    "mobilenetv3-large": partial(frozen, mobilenet),
    "dinov2-small": partial(frozen, dinov2),
    "resnet-18": fine_tuned,
}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--peer", "peers", multiple=True, type=click.Choice(list(PEERS)), default=list(PEERS))
@click.option("--set", "sets", multiple=True, default=SETS)
def main(data: Path, peers: tuple[str, ...], sets: tuple[str, ...]) -> None:
    click.echo(f"| test error, % | {' | '.join(sets)} | mean |")
    for peer in peers:
        errors = []
        for name in sets:
            new, truth = read(data / name / "test")
            errors.append(100 * np.mean(PEERS[peer](*read(data / name / "train"), new) != truth))
        click.echo(f"| {peer} | {' | '.join(f'{error:.1f}' for error in (*errors, np.mean(errors)))} |")


if __name__ == "__main__":
    main()
