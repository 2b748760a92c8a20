"""A comparison for people: in the terminal, and as a report."""

from itertools import compress

from edge.model.figures import figure
from export.comparison.compare import Comparison, Entry
from export.comparison.papers import Paper
from export.reports.charts import MOST_LINES, Chart, outcome_charts, sweep_chart
from export.reports.html import render
from export.reports.terminal import show, table
from export.reports.wording import cautions, grouping_doubts, summary, verdicts

SHOWN = 20


def print_comparison(comparison: Comparison, paper: Paper | None) -> None:
    ranking, varied = comparison.ranking, _varied(comparison)
    rows = (
        [str(rank), *(entry.candidate.parts[part] for part in varied), *_figures(comparison, entry)]
        for rank, entry in enumerate(ranking[:SHOWN], 1)
    )
    show(*verdicts(comparison.scores), table(["", *varied], [comparison.plan.rank_by, "ms", "kB"], rows))
    if ranking[SHOWN:]:
        show(f"... and {len(ranking) - SHOWN} more in the report.")
    if ranking[1:]:
        show(
            "\nThe best of many scores is flattered by luck. On data that did not choose it, the winner gets:"
        )
    f1 = f" Mean F1 {comparison.scores['f1']:.1%}." if comparison.plan.rank_by == "f1" else ""
    show(summary(comparison.scores) + f1, *grouping_doubts(comparison.scores), *cautions(comparison.scores))
    if paper:
        show(f"\nThe paper reports {paper.published}, on its own data. Where we depart from it:")
        show(*(f"- {departure}" for departure in paper.departures))


def comparison_report(comparison: Comparison, paper: Paper | None) -> str:
    return render(
        "comparison.html",
        comparison=comparison,
        scores=comparison.scores,
        paper=paper,
        varied=_varied(comparison),
        rows=[(entry, _figures(comparison, entry)) for entry in comparison.ranking],
        cautions=cautions(comparison.scores),
        sweeps=_sweeps(comparison),
        charts=outcome_charts(comparison.scores, comparison.dataset.labels, comparison.winner_held_out),
    )


def _varied(comparison: Comparison) -> list[str]:
    """The parts that tell the candidates apart."""
    parts = [entry.candidate.parts for entry in comparison.ranking]
    if len({each["recipe"] for each in parts}) == len(parts):
        return ["recipe"]
    return [name for name in parts[0] if len({each[name] for each in parts}) > 1] or ["classifier"]


def _figures(comparison: Comparison, entry: Entry) -> list[str]:
    score = f"{entry.score:.1%} ± {100 * entry.spread:4.1f}"
    if comparison.plan.rank_by == "rmse":
        score = f"{figure(entry.score, 4)} ± {figure(entry.spread, 2)}"
    return [score, f"{entry.milliseconds:.2f}", f"{entry.kilobytes:,.0f}"]


def _sweeps(comparison: Comparison) -> list[Chart]:
    """Score against dimensions, for the best few lines."""
    lines: dict[tuple[str, ...], list[tuple[int, float, float]]] = {}
    for entry in comparison.ranking:
        if size := entry.candidate.dimensions:
            name = tuple(text for part, text in entry.candidate.parts.items() if part != "dimensions")
            lines.setdefault(name, []).append((size, entry.score, entry.spread))
    swept = [name for name, points in lines.items() if len(points) > 1][:MOST_LINES]
    if not swept:
        return []
    telling = [len(set(texts)) > 1 for texts in zip(*swept, strict=True)]
    named = {", ".join(compress(name, telling)) or name[-2]: lines[name] for name in swept}
    return [sweep_chart("Score against dimensions", "dimensions", comparison.plan.rank_by, named)]
