"""The part of a training report that is about the finder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np

from edge.model.grader import Grader
from edge.model.overlay import DOUBT_COLOUR, Mark, class_colour, mark_of, with_marks
from edge.progress import console
from edge.vision.crop import thumbnail
from edge.vision.photos import read_photo
from export.finders.evaluation import SCORES
from export.finders.holdout import Division
from export.reports.charts import Chart, line_chart
from export.reports.html import picture_uri
from export.spreading import evenly
from export.training.finder import TaughtFinder

MOST_PICTURES = 12
PICTURE_PX = 480
MOST_UNKNOWN = 0.5


@dataclass(frozen=True)
class Lesson:
    """A finder, and how it came about: from boxes, from scenes, or from an older model."""

    finder: TaughtFinder
    charts: Sequence[Chart] = ()
    division: Division | None = None
    held_out_by: str = ""
    outlined: dict[str, Any] | None = None
    stills: Sequence[tuple[str, np.ndarray]] = ()  # of the scenes, by name
    kept_from: str = ""


def finder_section(lesson: Lesson, content: bytes) -> dict[str, Any]:
    """With what the finished model, whose bytes are `content`, makes of a few of the pictures."""
    with TemporaryDirectory(prefix="ripeline-") as folder:
        Path(folder, "model.onnx").write_bytes(content)
        grader = Grader(Path(folder, "model.onnx"))
    pictures: list[tuple[str, np.ndarray, list[Mark]]] = [(name, rgb, []) for name, rgb in lesson.stills]
    if division := lesson.division:
        for boxed in evenly(division.held_out or division.training, MOST_PICTURES):
            photo = read_photo(boxed.photo)
            labels = [
                (np.divide(box.xyxy, photo.scale * 2).tolist(), "", DOUBT_COLOUR) for box in boxed.boxes
            ]
            pictures.append((boxed.photo.name, photo.rgb, [*labels]))

    figures, statuses, caution = [], [], None
    readings = dict.fromkeys(grader.card.sensors, 0.0)
    for name, rgb, marks in pictures:
        fruits = grader.grade(rgb, readings)
        statuses += [fruit.status for fruit in fruits]
        figures.append(
            marked_figure(name, rgb, marks + [mark_of(fruit, grader.card.classes) for fruit in fruits])
        )
    if not readings and (unknown := statuses.count("unknown")) > MOST_UNKNOWN * len(statuses):
        caution = (
            f"{unknown} of {len(statuses)} things that it finds in the scenes are unknown to the grader. "
            "Look at them in the report. If they are your fruit, add close-ups that were taken there."
        )
        console.print(caution)
    return {"lesson": lesson, "plan": lesson.finder.history, "figures": figures, "caution": caution}


def losses_chart(history: Sequence[dict[str, Any]]) -> Chart:
    names = [name for name, loss in history[0]["losses"].items() if loss]
    losses = {name: [(each["epoch"], each["losses"][name]) for each in history] for name in names}
    return line_chart("Losses", "epoch", "loss", losses)


def scores_chart(title: str, across: str, scores: Mapping[int, dict[str, Any]]) -> list[Chart]:
    lines = {name: [(step, each[key]) for step, each in scores.items()] for key, name in SCORES.items()}
    return [line_chart(title, across, "score", lines)] if scores else []


def marked_figure(name: str, rgb: np.ndarray, marks: Sequence[Mark]) -> dict[str, str]:
    small = thumbnail(rgb, PICTURE_PX)
    scale = small.shape[1] / rgb.shape[1]
    drawn = with_marks(small, [([scale * x for x in xyxy], text, colour) for xyxy, text, colour in marks])
    return {"picture": picture_uri(drawn, PICTURE_PX), "file": name}


def outlines_figure(
    name: str, rgb: np.ndarray, fruit: Sequence[np.ndarray], doubtful: Sequence[np.ndarray]
) -> dict[str, str]:
    drawn, line_px = rgb.copy(), max(1, round(2 * max(rgb.shape) / PICTURE_PX))
    cv2.polylines(drawn, doubtful, True, DOUBT_COLOUR, line_px // 2 or 1, cv2.LINE_AA)
    cv2.polylines(drawn, fruit, True, class_colour(2), line_px, cv2.LINE_AA)
    return marked_figure(name, drawn, [])
