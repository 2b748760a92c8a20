"""Scores in a terminal, and the cautions that go with them wherever they are shown."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Column, Table

from edge.model.card import Card
from export.datasets.dataset import some
from export.finders.evaluation import SCORES
from export.scores import Scores

RARE = 0.1  # of the largest class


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
    if found := card.recipe.get("finder", {}).get("scores"):
        show(f"The finder alone, on photos held out until epoch {found['epoch']}:")
        print_detection_scores(found)
        show("", "The grader alone:")
    if len(card.classes) == 1:
        show(f"With one class, {card.classes[0]}, it counts and sizes; there is no grade to score.")
    else:
        print_scores(card.scores)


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
    if "by_class" in scores:
        rows = (
            (name, str(each["samples"]), f"{each['recall']:.1%}", f"{each['precision']:.1%}")
            for name, each in scores["by_class"].items()
            if each["samples"]
        )
        show(table(["class"], [scores["of"], "recall", "precision"], rows))
    show(summary(scores))
    if "unsure" in scores:
        show(f"{scores['unsure']:.1%} were unsure; {scores['error_when_sure']:.1%} of the rest were wrong.")
    if off := scores.get("steps_off"):
        show(f"Of the mistakes along the order, {off[1]} were one step off and {sum(off[2:])} were further.")
    if against := scores.get("against"):
        error = "{:.1%}" if "by_class" in scores else "{:.4g}"
        rows_against = (
            (
                each["source"],
                "yes: its held-out answers" if each["trained_old"] else "no",
                str(each["samples"]),
                *(error.format(each[name]) for name in ("old_error", "new_error")),
                each["verdict"],
            )
            for each in against["parts"]
        )
        headings = ["data", f"trained {against['model']}"], [scores["of"], "old error", "new error", "new is"]
        show("", table(*headings, rows_against), *comparison_cautions(against))
    show(*cautions(scores))


def summary(scores: Scores) -> str:
    data = f"{scores['samples']} {'' if scores.get('trained_on') else 'held-out '}{scores['of']}"
    if "accuracy" in scores:
        low, high = scores["interval"]
        return f"Accuracy {scores['accuracy']:.1%} (95% interval {low:.1%} to {high:.1%}) on {data}."
    return (
        f"{scores['target']} is off by {scores['mae']:.3g} on average, and by at most "
        f"{scores['within']:.3g} in 95% of {data}. RMSE {scores['rmse']:.3g}, "
        f"against {scores['deviation']:.3g} for always giving the mean."
    )


def cautions(scores: Scores) -> list[str]:
    found = []
    if scores.get("same_fruit"):
        found.append(
            "These have too few separate fruit, so their score is of the same fruit and says nothing about "
            f"new ones: {some(scores['same_fruit'], 12)}."
        )
    if scores.get("trained_on"):
        found.append(
            f"The model was trained on {scores['trained_on']} of these {scores['of']}, which flatters it."
        )
    if scores.get("not_found"):
        counted = "count as wrong" if "accuracy" in scores else "were left out"
        found.append(f"No fruit was found in {scores['not_found']} photos, which {counted}.")
    counts = {name: each["samples"] for name, each in scores.get("by_class", {}).items()}
    if rare := [f"{name} ({n})" for name, n in counts.items() if 0 < n < RARE * max(counts.values())]:
        found.append(
            f"The classes are very unequal, so accuracy says little about {some(rare, 12)}. "
            f"With every class weighed alike it is {scores['recall']:.1%}."
        )
    return found


def comparison_cautions(against: Scores) -> list[str]:
    found = []
    if not against["knows_its_training"]:
        found.append(
            f"{against['model']} does not record what it was trained on. Any such photos flatter it."
        )
    if against["left_out"]:
        found.append(f"Left out: {against['left_out']} new views of fruit that only the old model had seen.")
    if not all(part["trained_old"] for part in against["parts"]):
        found.append(
            "Any corrections were picked as the old model's mistakes, so their row flatters the new one."
        )
    return found
