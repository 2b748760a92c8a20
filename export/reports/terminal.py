"""Scores in a terminal."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Column, Table

from edge.model.card import Card
from edge.model.figures import figure
from export.finders.evaluation import SCORES
from export.reports.blemishes import blemish_findings
from export.reports.wording import cautions, comparison_cautions, grouping_doubts, sorting, summary, verdicts
from export.scores import Scores


def show(*things: object) -> None:
    """Names are text, whatever brackets or colons they hold, and a pipe does not squeeze a table."""
    console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
    console.width = console.width if console.is_terminal else 400
    for thing in things:
        console.print(thing)


def table(words: Sequence[str], figures: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    columns = [Column(name, overflow="fold") for name in words] + [
        Column(name, justify="right") for name in figures
    ]
    made = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        made.add_row(*row)
    return made


def print_trained(card: Card) -> None:
    show(*verdicts(card.scores))
    if found := card.recipe.get("finder", {}).get("scores"):
        show(f"The finder alone, on photos held out until epoch {found['epoch']}:")
        print_detection_scores(found)
        show("", "The grader alone:")
    if len(card.classes) == 1:
        show(f"With one class, {card.classes[0]}, it counts and sizes; there is no grade to score.")
    else:
        _print_figures(card.scores)
    if card.finds_blemishes:
        show("", *blemish_findings(card.scores["blemishes"]))


def print_detection_scores(scores: Scores) -> None:
    rows = (
        (name, str(each["boxes"]), *(f"{each[column]:.3f}" for column in SCORES))
        for name, each in [*scores["by_class"].items(), ("all", scores)]
    )
    show(
        table(["class"], ["boxes", *SCORES.values()], rows),
        f"{scores['photos']} photos. With one class a fruit, as `grade` reports them, "
        f"mAP50 is {scores['map50_as_graded']:.3f}.",
    )


def print_scores(scores: Scores) -> None:
    show(*verdicts(scores))
    _print_figures(scores)


def _print_figures(scores: Scores) -> None:
    show(*sorting(scores), *grouping_doubts(scores), "")
    if "by_class" in scores:
        rows = (
            (name, str(each["samples"]), f"{each['recall']:.1%}", f"{each['precision']:.1%}")
            for name, each in scores["by_class"].items()
            if each["samples"]
        )
        show(table(["class"], [scores["of"], "recall", "precision"], rows))
    show(summary(scores))
    if off := scores.get("steps_off"):
        show(f"Of the mistakes along the order, {off[1]} were one step off and {sum(off[2:])} were further.")
    if against := scores.get("against"):
        written = "{:.1%}".format if "by_class" in scores else figure
        rows_against = (
            (
                each["source"],
                "yes: its held-out answers" if each["trained_old"] else "no",
                str(each["samples"]),
                *(written(each[name]) for name in ("old_error", "new_error")),
                each["verdict"],
            )
            for each in against["parts"]
        )
        headings = ["data", f"trained {against['model']}"], [scores["of"], "old error", "new error", "new is"]
        show("", table(*headings, rows_against), *comparison_cautions(against))
    show(*cautions(scores))
