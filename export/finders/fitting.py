"""From labelled photos to the bytes of a detector, scored on held-out photos along the way."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2

from edge.model.card import Card, Thresholds
from edge.progress import console
from edge.vision.boxes import Detections
from edge.vision.crop import CropRule
from edge.vision.learnt import detections
from export.annotations.boxed import BoxedPhoto
from export.datasets.dataset import Sample
from export.finders.checkpoint import Checkpoint, History
from export.finders.exporting import exported
from export.finders.holdout import Division
from export.finders.learner import Learner, Mix
from export.finders.recipe import Plan
from export.finders.scenes import Scene, Scenes
from export.finders.scores import for_ranking, score_detections
from export.finders.swapping import with_fruit_swapped
from export.training.cutting import worst_picture

LATE_FROM = 0.65  # the share of training after which held-out photos join it, so that no label is wasted
SCORINGS = 5
PARITY_PHOTOS = 4


@dataclass(frozen=True)
class FittedDetector:
    card: Card
    content: bytes
    history: History


def fit_detector(
    division: Division,
    classes: list[str],
    plan: Plan,
    checkpoint_file: Path,
    weights: Path | None = None,
    mix: Mix = with_fruit_swapped,
) -> FittedDetector:
    """The caller removes `checkpoint_file` once the model is safely written."""
    cv2.setNumThreads(1)  # the cores are PyTorch's
    learner = Learner(plan, len(classes), weights)
    photos = [*division.training, *division.late, *division.held_out]
    files = [(each.photo.stat().st_size, each.photo.stat().st_mtime_ns) for each in photos]
    checkpoint = Checkpoint(checkpoint_file, (plan, classes, division, files, weights))
    history = checkpoint.resume(learner)
    with TemporaryDirectory(prefix="ripeline-") as folder:
        scenes = Scenes(photos, classes, plan.size, Path(folder))
        last_scored = math.ceil(LATE_FROM * plan.epochs) if division.late else plan.epochs
        scored = {math.ceil(last_scored * step / SCORINGS) for step in range(1, SCORINGS + 1)}
        console.print(f"Training at {plan.size} px for {plan.epochs} epochs, on {learner.device}")
        for epoch in range(len(history) + 1, plan.epochs + 1):
            started = time.monotonic()
            # Late photos are shown twice an epoch, to catch up.
            shown = division.training + (2 * division.late if epoch > last_scored else [])
            entry: dict[str, Any] = {
                "epoch": epoch,
                "losses": learner.learn(shown, scenes.of, mix, epoch - 1),
            }
            if epoch in scored and division.held_out:
                rankings = [_ranking(learner, scenes.of(each), each) for each in division.held_out]
                entry["scores"] = score_detections(classes, division.held_out, rankings, plan.rule)
            history.append({**entry, "seconds": time.monotonic() - started})
            checkpoint.save(learner, history)
            console.print(_progress(history, plan.epochs))
        pictures = [scenes.of(each).rgb for each in photos[:: math.ceil(len(photos) / PARITY_PHOTOS)]]

    last = next((entry for entry in reversed(history) if "scores" in entry), None)
    card = Card(
        task="detect",
        classes=classes,
        detect=plan.rule,
        worst_picture=worst_picture(
            [Sample(each.photo, "", "", each.photo) for each in photos], CropRule(64, 64)
        ),
        thresholds=Thresholds(unsure=plan.unsure),
        recipe={"name": "detector", **plan.model_dump()},
        scores={**last["scores"], "epoch": last["epoch"]} if last else {},
    )
    return FittedDetector(card, exported(learner.averaged.module, card, pictures), history)


def _ranking(learner: Learner, scene: Scene, boxed: BoxedPhoto) -> Detections:
    found = detections(learner.run, scene.rgb, for_ranking(learner.plan.rule))
    return Detections(found.xyxy * max(boxed.size_wh) / learner.plan.size, found.scores)


def _progress(history: Sequence[dict[str, Any]], epochs: int) -> str:
    entry = history[-1]
    minutes = (epochs - len(history)) * sum(each["seconds"] for each in history) / len(history) / 60
    score = f", held-out mAP50 {entry['scores']['map50']:.3f}" if "scores" in entry else ""
    left = f", {math.ceil(minutes)} min left" if minutes else ""
    return f"Epoch {len(history)} of {epochs}: loss {sum(entry['losses'].values()):.3f}{score}{left}"
