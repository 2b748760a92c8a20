"""Charts as pictures to embed. Users' names go in a legend in HTML, where any script can be shown."""

import io
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from sklearn.metrics import precision_recall_curve, roc_curve

from export.scores import Scores

MOST_LINES = 10
MOST_POINTS = 1500
_COLOURS = [to_hex(colormaps["tab10"](index)) for index in range(MOST_LINES)]


@dataclass(frozen=True)
class Chart:
    title: str
    uri: str
    legend: list[tuple[str, str]]  # colours and their meanings


def outcome_charts(scores: Scores, truth: np.ndarray, held_out: np.ndarray) -> list[Chart]:
    """ROC and precision-recall curves of the hardest classes, or predicted against measured values."""
    if "by_class" not in scores:
        return [_scatter(truth, held_out[:, 0])]
    classes = list(enumerate(scores["by_class"].items()))
    hardest = sorted(sorted(classes, key=lambda each: each[1][1]["pr_auc"])[:MOST_LINES])
    roc, recall = _axes("false positive rate", "recall"), _axes("recall", "precision")
    roc.plot([0, 1], [0, 1], ":", color="grey")
    for (label, _), colour in zip(hardest, _COLOURS, strict=False):
        roc.plot(*roc_curve(truth == label, held_out[:, label])[:2], color=colour)
        precisions, recalls, _ = precision_recall_curve(
            truth == label, held_out[:, label], drop_intermediate=True
        )
        recall.plot(recalls, precisions, color=colour, drawstyle="steps-post")
    recall.set_ylim(-0.05, 1.05)
    return [
        _chart(title, axes, [f"{name} {each[area]:.3f}" for _, (name, each) in hardest])
        for title, axes, area in (
            ("ROC, with areas", roc, "roc_auc"),
            ("Precision and recall, with areas", recall, "pr_auc"),
        )
    ]


def sweep_chart(
    title: str, setting: str, measure: str, lines: Mapping[str, Sequence[tuple[int, float, float]]]
) -> Chart:
    """Each line's points are a setting, a mean score and its spread."""
    axes = _lines(setting, measure, lines.values())
    if measure != "rmse":
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    return _chart(title, axes, list(lines))


def line_chart(title: str, across: str, up: str, lines: Mapping[str, Sequence[tuple[int, float]]]) -> Chart:
    return _chart(title, _lines(across, up, lines.values()), list(lines))


def _lines(across: str, up: str, lines: Iterable[Sequence[tuple[float, ...]]]) -> Axes:
    """A point's third number, if it has one, is its spread."""
    axes = _axes(across, up)
    for points, colour in zip(lines, cycle(_COLOURS)):
        x, y, *spread = np.transpose(sorted(points))
        axes.plot(x, y, "o-", color=colour, markersize=3)
        if spread:
            axes.fill_between(x, y - spread[0], y + spread[0], color=colour, alpha=0.08, linewidth=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return axes


def _scatter(truth: np.ndarray, predicted: np.ndarray) -> Chart:
    axes, step = _axes("measured", "predicted when held out"), len(truth) // MOST_POINTS + 1
    axes.axline((truth.mean(), truth.mean()), slope=1, linestyle=":", color="grey")
    axes.plot(truth[::step], predicted[::step], ".", color=_COLOURS[0], alpha=0.5)
    return _chart("Predicted against measured", axes, [])


def _axes(across: str, up: str) -> Axes:
    axes = Figure(figsize=(5, 3.8)).add_axes((0.15, 0.13, 0.83, 0.85), xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _chart(title: str, axes: Axes, names: list[str]) -> Chart:
    svg = io.BytesIO()
    with rc_context({"svg.hashsalt": "ripeline"}):
        axes.figure.savefig(svg, format="svg", metadata={"Date": None})  # type: ignore[union-attr]
    uri = f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}"
    return Chart(title, uri, list(zip(cycle(_COLOURS), names)))
