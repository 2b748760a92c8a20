"""All that a lot's report says, and the same as CSV."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, TextIO

from edge.fruit import class_grade
from edge.lots.book import Book, Model
from edge.lots.lot import Lot
from edge.lots.rules import limits_in_words
from edge.lots.tally import SHUT_OUT, Tally, count
from edge.lots.verdict import Share, Verdict
from edge.spreadsheet import write_rows

MOST_SIZE_BANDS = 8
_ONLY_IF_ANY = ("held", "interrupted", "unchecked", "records_lost", "limits")


@dataclass(frozen=True)
class Change:
    time: datetime
    fruit: int | None
    what: str
    was: Any
    became: Any


@dataclass(frozen=True)
class Band:
    from_mm: int
    to_mm: int  # included
    count: int


@dataclass(frozen=True)
class HeldOut:
    """How a model did in training, on photos that it had not been fitted to."""

    model: Model
    fruit: int  # how many of this lot it graded
    errors: dict[str, tuple[float, int]]  # by class: percent graded wrongly or not found, and of how many


@dataclass(frozen=True)
class Report:
    lot: Lot
    fruit: int
    classes: dict[str, Share]
    ungraded: dict[str, Share]  # unsure, unknown, missed, and any that are lost
    late: int  # graded, but too late for their gate
    held: int  # graded, but the stop or a fault kept their gate shut
    interrupted: int  # on their way to a gate when the station died
    corrected: int
    undone: int
    mean_value: float | None
    mean_mm: float | None
    sizes: list[Band]
    verdict: Verdict
    models: list[HeldOut]
    changes: list[Change]  # after closing

    @property
    def grades(self) -> dict[str, Share]:
        return {class_grade(name): share for name, share in self.classes.items()} | self.ungraded

    @property
    def differs_from_closing(self) -> bool:
        now = {"result": self.verdict.result, "deduction_percent": self.verdict.deduction_percent}
        return bool(self.changes) or self.lot.at_closing not in (None, now)

    def as_json(self) -> dict[str, Any]:
        fields = asdict(
            self, dict_factory=lambda pairs: {k: v for k, v in pairs if v or k not in _ONLY_IF_ANY}
        )
        del fields["lot"]
        fields["at_closing"] = self.lot.at_closing
        fields["changes"] = [{**asdict(change), "time": change.time.isoformat()} for change in self.changes]
        fields["models"] = [
            {
                "id": each.model.id,
                "name": each.model.name,
                "fruit": each.fruit,
                "held_out_error_percent": {name: error for name, (error, _) in each.errors.items()},
            }
            for each in self.models
        ]
        return {**self.lot.as_json(), **fields}


def lot_report(book: Book, lot: Lot) -> Report:
    tally = count(book, lot.stretch)
    models = _models(book, tally)
    classes = tally.classes([name for each in models for name in each.model.grades])
    sizes = {int(mm): fruit for mm, fruit in tally.by("mm").items()}
    measures = any(classes.values()) and all(each.model.target for each in models)
    changes = book.sql(
        "SELECT time, fruit, what, was, became FROM change WHERE lot = ? AND after_closing = 1", [lot.id]
    )
    return Report(
        lot=lot,
        fruit=tally.fruit,
        classes={name: Share.of(fruit, tally.fruit) for name, fruit in classes.items()},
        ungraded={name: Share.of(fruit, tally.fruit) for name, fruit in tally.ungraded().items()},
        **tally.shut_out(),
        corrected=tally.counts["corrected"],
        undone=tally.counts["undone"],
        mean_value=tally.counts["value"] / sum(classes.values()) if measures else None,
        mean_mm=sum(mm * fruit for mm, fruit in sizes.items()) / sum(sizes.values()) if sizes else None,
        sizes=_bands(sizes),
        verdict=lot.verdict(book, tally),
        models=models,
        changes=[Change(datetime.fromtimestamp(int(at), lot.started.tzinfo), *rest) for at, *rest in changes],
    )


def _models(book: Book, tally: Tally) -> list[HeldOut]:
    models: dict[str, Model] = {}
    graded = Counter[str]()
    runs = sorted((int(run), fruit) for run, fruit in tally.by("run").items())
    for model, fruit in [(book.model(run), fruit) for run, fruit in runs] or [(book.model(), 0)]:
        models[model.id] = model
        graded[model.id] += fruit
    return [HeldOut(model, graded[model.id], _errors(model)) for model in models.values()]


def _errors(model: Model) -> dict[str, tuple[float, int]]:
    scores = model.scores.get("by_class", {})
    return {
        name: (100 * (1 - each["recall"]), each.get("samples", each.get("boxes", 0)))
        for name in model.classes
        if "recall" in (each := scores.get(name, {}))
    }


def _bands(sizes: dict[int, int]) -> list[Band]:
    if not sizes:
        return []
    span = max(sizes) - min(sizes)
    width = next((w for w in (1, 2, 5, 10, 20, 50, 100) if span / w < MOST_SIZE_BANDS - 1), span)
    return [
        Band(start, start + width - 1, sum(n for mm, n in sizes.items() if start <= mm < start + width))
        for start in range(min(sizes) // width * width, max(sizes) + 1, width)
    ]


def write_csv(report: Report, file: TextIO) -> None:
    """One table, so that a spreadsheet can filter it by its first column."""
    header = ("section", "name", "value", "count", "percent", "low_percent", "high_percent")
    rows = ([*row, *[None] * (len(header) - len(row))] for row in _rows(report))
    write_rows(file, [header, *rows])


def _rows(report: Report) -> Iterator[Sequence[object]]:
    def figures(share: Share) -> tuple[object, ...]:
        return share.count, *(round(percent, 2) for percent in (share.percent, share.low, share.high))

    verdict = report.verdict
    for name, value in report.lot.as_json().items():
        yield "lot", name, value
    for name in ("result", "deduction_percent", "least_sample"):
        yield "verdict", name, getattr(verdict, name)
    for name in verdict.unchecked:
        yield "verdict", "unchecked", name
    if verdict.records_lost:
        yield "verdict", "records_lost", True
    for check in verdict.checks:
        about = filter(None, [" + ".join(check.classes), *limits_in_words(check.limits)])
        yield "limit", ", ".join(about), check.result, *figures(check.share)
    for section, shares in (("class", report.classes), ("ungraded", report.ungraded)):
        for name, share in shares.items():
            yield section, name, None, *figures(share)
    for name in ("fruit", *SHUT_OUT, "corrected", "undone"):
        yield "total", name, None, getattr(report, name)
    for measure, mean in (
        ("diameter_mm", report.mean_mm),
        (report.models[0].model.target, report.mean_value),
    ):
        if mean is not None:
            yield "mean", measure, float(f"{mean:.4g}")
    for band in report.sizes:
        up_to = f" to {band.to_mm}" if band.to_mm > band.from_mm else ""
        yield "size", f"{band.from_mm}{up_to} mm", None, band.count
    for each in report.models:
        yield "model", each.model.name, f"id {each.model.id}", each.fruit
        for name, (error, photos) in each.errors.items():
            yield "held-out error", name, None, photos, round(error, 2)
    if report.differs_from_closing:
        for name, value in (report.lot.at_closing or {}).items():
            yield "at closing", name, value
    for change in report.changes:
        subject = change.what if change.fruit is None else f"fruit {change.fruit} {change.what}"
        became = "" if change.was == change.became else f" -> {change.became}"
        yield "changed after closing", change.time.isoformat(), f"{subject}: {change.was}{became}"
