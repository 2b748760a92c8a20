"""What `grade` prints."""

import json
from collections import Counter
from collections.abc import Iterable

import click

from edge.fruit import BLEMISHED, Fruit
from edge.grading.files import Graded
from edge.grading.summary import summary
from edge.measures import BLEMISH, BLEMISH_PERCENT, RIPENESS
from edge.model.card import Card
from edge.model.figures import figure

_SHOWN = {
    RIPENESS: ("ripeness", "{:.2f}"),
    BLEMISH: ("blemish", "{:.2f}"),
    BLEMISH_PERCENT: ("of skin", "{:.1f}%"),
}


def print_json(results: Iterable[Graded], card: Card) -> int:
    """A line per file or row. Returns how many could not be graded."""
    failures, margin = 0, {"within": card.scores["within"]} if "within" in card.scores else {}
    for result in results:
        failures += result.error is not None
        place: dict[str, object] = {"file": str(result.file)}
        place |= {"row": result.row} if result.row else {}
        place |= {} if result.frame is None else {"frame": result.frame, "seconds": round(result.seconds, 3)}
        body: dict[str, object] = (
            {"error": result.error}
            if result.error
            else {"fruits": [f.as_json() | margin for f in result.fruits]}
        )
        if card.takes_pictures and not result.error:
            body |= {"summary": summary(result.fruits)}
        click.echo(json.dumps(place | body))
    return failures


def print_table(results: Iterable[Graded], card: Card) -> int:
    """A row per fruit as each is graded, then the counts. Returns how many files could not be graded."""
    failures, counts, filmed = 0, Counter[str](), False
    headings = ("grade", "confidence") if card.classes else (card.target or "value", "95% within")
    longest = BLEMISHED if card.finds_blemishes else "unknown"
    measures = {name: words for name, words in _SHOWN.items() if name in card.measures}
    width = max(
        len(name)
        for name in [
            headings[0],
            "(no fruit)",
            *(f"{longest} ({name})" for name in card.classes or ["00.00"]),
        ]
    )

    def line(grade: str, sureness: str, amounts: Iterable[str], status: str, rest: str) -> str:
        columns = "".join(f"{amount:>8}  " for amount in amounts)
        return f"{grade:<{width}}  {sureness:>10}  {columns}{status:<{len(longest) + 1}} {rest}"

    click.secho(line(*headings, (heading for heading, _ in measures.values()), "status", "file"), bold=True)
    for result in results:
        name = click.format_filename(result.file) + (
            "" if result.frame is None else f" at {result.seconds:.1f} s"
        )
        filmed |= result.frame is not None
        if result.error:
            failures += 1
            click.echo(f"Error: {name}: {result.error}", err=True)
        elif not result.fruits:
            click.echo(line("(no fruit)", "", [""] * len(measures), "", name))
        for fruit in result.fruits:
            counts[fruit.label if fruit.status == "ok" and card.classes else fruit.status] += 1
            colour = "green" if fruit.status == "ok" else "yellow"
            status = click.style(fruit.status.ljust(len(longest) + 1), fg=colour)
            amounts = (form.format(fruit.measures[name]) for name, (_, form) in measures.items())
            rest = (
                name
                + (f" row {result.row}" if result.row else "")
                + (f"  ({fruit.advice})" if fruit.advice else "")
            )
            click.echo(line(*_answer(fruit, card), amounts, status, rest))
            for each in fruit.similar or ():
                click.echo(f"    like {click.format_filename(each['file'])} ({each['label']})")
        if len(result.fruits) > 1:
            click.secho(f"{name}: {summary(result.fruits)}", bold=True)
    if counts.total() > 1 and not filmed:  # a video shows the same fruit again and again
        click.echo("\n" + ", ".join(f"{count} {name}" for name, count in counts.most_common()))
    return failures


def _answer(fruit: Fruit, card: Card) -> tuple[str, str]:
    if fruit.value is None:
        answer = fruit.label, f"{fruit.confidence:.0%}"
    else:
        answer = (
            figure(fruit.value, 4),
            f"±{figure(card.scores['within'])}" if "within" in card.scores else "",
        )
    if fruit.status == "ok":
        return answer
    # An unknown fruit's best class is only the least unlike, however sure the choice among them.
    return f"{fruit.status} ({answer[0]})", "" if fruit.status == "unknown" else answer[1]
