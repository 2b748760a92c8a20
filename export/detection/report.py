"""The reports that `train` writes beside a detector, and `annotate` in its folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from edge.model.file import open_model
from edge.model.overlay import DOUBT_COLOUR, Mark, class_colour, with_marks
from edge.vision.crop import thumbnail
from edge.vision.photos import read_photo
from export.annotations.boxed import BoxedPhoto
from export.detection.evaluation import MEASURES
from export.detection.holdout import Division
from export.detection.proposals import Proposal, propose
from export.reports.charts import Chart, line_chart
from export.reports.html import picture_uri, render

MOST_PICTURES = 12
PICTURE_PX = 480
T = TypeVar("T")


def training_report(model: Path, history: Sequence[dict[str, Any]], division: Division, method: str) -> str:
    card = open_model(model).card

    def figure(truth: BoxedPhoto, found: Proposal) -> dict[str, str]:
        marks: list[Mark] = [(box.xyxy, "", DOUBT_COLOUR) for box in truth.boxes]
        return marked_figure(truth, marks + proposal_marks(found, card.classes))

    shown = spread(division.held_out or division.training)
    proposals = propose(model, [each.photo for each in shown], accept=1)
    losses = {
        name: [(each["epoch"], each["losses"][name]) for each in history] for name in history[0]["losses"]
    }
    scores = {each["epoch"]: each["scores"] for each in history if "scores" in each}
    return render(
        "detector.html",
        name=model.name,
        card=card,
        division=division,
        method=method,
        minutes=sum(each["seconds"] for each in history) / 60,
        charts=[line_chart("Losses", "epoch", "loss", losses), *scores_chart("Held out", "epoch", scores)],
        figures=list(map(figure, shown, proposals)),
    )


def scores_chart(title: str, across: str, scores: Mapping[int, dict[str, Any]]) -> list[Chart]:
    lines = {name: [(step, each[key]) for step, each in scores.items()] for key, name in MEASURES.items()}
    return [line_chart(title, across, "score", lines)] if scores else []


def spread(photos: Sequence[T]) -> list[T]:
    return [
        photos[index] for index in np.linspace(0, len(photos) - 1, min(len(photos), MOST_PICTURES), dtype=int)
    ]


def proposal_marks(proposal: Proposal, classes: Sequence[str]) -> list[Mark]:
    return [
        (box.xyxy, f"{box.name} {confidence:.0%}", class_colour(classes.index(box.name)))
        for box, confidence in zip(proposal.boxed.boxes, proposal.confidences, strict=True)
    ]


def marked_figure(boxed: BoxedPhoto, marks: Sequence[Mark]) -> dict[str, str]:
    rgb = thumbnail(read_photo(boxed.photo, PICTURE_PX).rgb, PICTURE_PX)
    scale = rgb.shape[1] / boxed.size_wh[0]
    drawn = with_marks(rgb, [([scale * x for x in xyxy], text, colour) for xyxy, text, colour in marks])
    return {"picture": picture_uri(drawn, PICTURE_PX), "file": boxed.photo.name}
