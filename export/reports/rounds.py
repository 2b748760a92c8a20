"""What `annotate` prints, and the report in its folder."""

import shlex
from collections.abc import Sequence

from rich.console import Console
from rich.table import Table

from edge.files import write_whole
from edge.model.overlay import Mark, class_colour
from edge.vision.photos import read_photo
from export.finders.evaluation import SCORES
from export.labelling.proposals import Proposal
from export.labelling.rounds import Outcome
from export.reports.finder import MOST_PICTURES, PICTURE_PX, marked_figure, scores_chart
from export.reports.html import render
from export.spreading import evenly


def write_rounds_report(outcome: Outcome) -> None:
    workspace, ledger = outcome.workspace, outcome.workspace.ledger

    def figures(proposals: Sequence[Proposal]) -> list[dict[str, str]]:
        return [_figure(each, ledger.kept.held_out["classes"]) for each in evenly(proposals, MOST_PICTURES)]

    tested = {each.number: each.test for each in ledger.rounds if each.test}
    report = render(
        "rounds.html",
        ledger=ledger,
        late=outcome.late,
        charts=scores_chart("Held out", "round", {each.number: each.held_out for each in ledger.rounds})
        + scores_chart("Test", "round", tested),
        accepted=len(outcome.accepted),
        doubtful=len(outcome.doubtful),
        review=outcome.review.relative_to(workspace.folder),
        accepted_figures=figures(outcome.accepted),
        doubtful_figures=figures(outcome.doubtful[: outcome.queued]),
    )
    write_whole(workspace.report, report.encode())


def _figure(proposal: Proposal, classes: Sequence[str]) -> dict[str, str]:
    photo = read_photo(proposal.boxed.photo, PICTURE_PX)
    marks: list[Mark] = [
        (
            [x / photo.scale[0] for x in box.xyxy],
            f"{box.name} {confidence:.0%}",
            class_colour(classes.index(box.name)),
        )
        for box, confidence in zip(proposal.boxed.boxes, proposal.confidences, strict=True)
    ]
    return marked_figure(proposal.boxed.photo.name, photo.rgb, marks)


def print_outcome(outcome: Outcome) -> None:
    workspace, ledger = outcome.workspace, outcome.workspace.ledger
    table = Table("round", box=None, pad_edge=False)
    tested = ["test mAP50"] if ledger.kept.test else []
    for heading in ("people", "machine", *SCORES.values(), *tested):
        table.add_column(heading, justify="right")
    for each in ledger.rounds:
        scores = [each.held_out[key] for key in SCORES] + ([each.test["map50"]] if each.test else [])
        name = f"{each.number} (kept)" if each is ledger.kept else str(each.number)
        table.add_row(name, str(each.by_people), str(each.by_machine), *(f"{x:.3f}" for x in scores))
    output = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
    output.print(table)
    output.print(f"Model:  {workspace.model}\nLabels: {outcome.labels}\nReport: {workspace.report}")
    output.print(f"{len(outcome.accepted)} photos were accepted, and {len(outcome.doubtful)} are in doubt.")
    if outcome.doubtful:
        output.print(f"Correct the first few in {outcome.review}, then run this command again.")
        output.print(f"To do so in the browser: ripeline label {shlex.quote(str(workspace.folder))}")
