"""Lots as text."""

from collections.abc import Iterable

from rich.console import Console
from rich.table import Column, Table

from edge.lots.book import Book
from edge.lots.lot import Lot
from edge.lots.report import Report
from edge.lots.tally import count

# What follows a count of fruit.
REMARKS = {
    "corrected": "were graded by a person",
    "undone": "were undone, and are not counted",
    "late": "were graded, but too late for their gate",
    "held": "were graded, but the stop or a fault held their gate shut",
    "interrupted": "were on their way to a gate when the station died",
    "touching": "were touching another",
    "undated": "have doubtful times, since the clock was not set",
}


def print_report(report: Report) -> None:
    lot, verdict, console = report.lot, report.verdict, plain_console()
    about = ", ".join(filter(None, [lot.name, lot.supplier, lot.block, None if lot.closed else "still open"]))
    console.print(f"Lot {lot.id}: {_plain(about)}")
    figures = (Column(name, justify="right") for name in ("fruit", "share", "95% range"))
    table = Table("grade", *figures, box=None)
    for name, share in report.grades.items():
        table.add_row(
            name, str(share.count), f"{share.percent:.1f}%", f"{share.low:.1f} to {share.high:.1f}%"
        )
    table.add_row("all", str(report.fruit))
    console.print(table)
    for name in (name for name in REMARKS if getattr(report, name, 0)):
        console.print(f"{getattr(report, name)} {REMARKS[name]}")
    if verdict.result:
        console.print(f"Result: {_in_brief(verdict.result, verdict.deduction_percent)}")
    if verdict.result and verdict.sample_too_small:
        console.print(f"The sample is too small: {verdict.least_sample or 1} graded fruit are needed")
    if verdict.records_lost:
        console.print("Part of this lot's records has been lost")
    if verdict.unchecked:
        absent = ", ".join(verdict.unchecked)
        console.print(f"A limit cannot be checked: a model that graded this lot has no class {absent}")
    if report.differs_from_closing and lot.at_closing and lot.at_closing["result"]:
        console.print(f"At closing: {_in_brief(**lot.at_closing)}")
    if report.changes:
        console.print(f"Changes after closing: {len(report.changes)}; --csv and -o list them")


def print_lots(book: Book, lots: Iterable[Lot]) -> None:
    number, fruit = (Column(name, justify="right") for name in ("lot", "fruit"))
    table = Table(number, "started", "name", "supplier", "block", fruit, "result", box=None)
    for lot in lots:
        tally = count(book, lot.stretch)
        verdict = lot.verdict(book, tally)
        result = _in_brief(verdict.result, verdict.deduction_percent) if lot.closed else "still open"
        typed = map(_plain, (lot.name, lot.supplier, lot.block))
        table.add_row(str(lot.id), f"{lot.started:%Y-%m-%d %H:%M}", *typed, str(tally.fruit), result)
    plain_console().print(table)


def _in_brief(result: str | None, deduction_percent: float | None) -> str:
    return (result or "") + (f", less {deduction_percent:g}%" if deduction_percent else "")


def _plain(typed: str) -> str:
    """Without the control characters that a terminal would obey."""
    return "".join(" " if ord(letter) < 32 or 127 <= ord(letter) < 160 else letter for letter in typed)


def plain_console() -> Console:
    return Console(markup=False, emoji=False, highlight=False)
