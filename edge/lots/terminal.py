"""Lots as text."""

from collections.abc import Iterable

from rich.console import Console
from rich.table import Column, Table

from edge.lots.book import Book
from edge.lots.lot import Lot
from edge.lots.report import Report
from edge.lots.tally import count
from edge.lots.verdict import Verdict


def print_report(report: Report) -> None:
    lot, verdict, console = report.lot, report.verdict, _console()
    about = ", ".join(filter(None, [lot.name, lot.supplier, lot.block, None if lot.closed else "still open"]))
    console.print(f"Lot {lot.id}: {_plain(about)}")
    figures = (Column(name, justify="right") for name in ("fruit", "share", "95% range"))
    table = Table("grade", *figures, box=None)
    for name, share in [*report.classes.items(), *report.ungraded.items()]:
        table.add_row(
            name, str(share.count), f"{share.percent:.1f}%", f"{share.low:.1f} to {share.high:.1f}%"
        )
    table.add_row("all", str(report.fruit))
    console.print(table)
    if verdict.result:
        console.print(f"Result: {_in_brief(verdict)}")
    if verdict.result and verdict.sample_too_small:
        console.print(f"The sample is too small: {verdict.least_sample or 1} graded fruit are needed")
    if report.changes:
        console.print(f"Changes after closing: {len(report.changes)}; --csv and -o list them")


def print_lots(book: Book, lots: Iterable[Lot]) -> None:
    number, fruit = (Column(name, justify="right") for name in ("lot", "fruit"))
    table = Table(number, "started", "name", "supplier", "block", fruit, "result", box=None)
    for lot in lots:
        tally = count(book, lot.stretch)
        result = _in_brief(lot.verdict(tally)) if lot.closed else "still open"
        typed = map(_plain, (lot.name, lot.supplier, lot.block))
        table.add_row(str(lot.id), f"{lot.started:%Y-%m-%d %H:%M}", *typed, str(tally.fruit), result)
    _console().print(table)


def _in_brief(verdict: Verdict) -> str:
    deduction = f", less {verdict.deduction_percent:g}%" if verdict.deduction_percent else ""
    return f"{verdict.result or ''}{deduction}"


def _plain(typed: str) -> str:
    """Without the control characters that a terminal would obey."""
    return "".join(" " if ord(letter) < 32 or 127 <= ord(letter) < 160 else letter for letter in typed)


def _console() -> Console:
    return Console(markup=False, emoji=False, highlight=False)
