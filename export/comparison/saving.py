"""A comparison as plain data: JSON for programs, and CSV files for another tool to repeat or extend it."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from edge.errors import FileError
from edge.files import write_whole
from edge.spreadsheet import write_rows
from export.comparison.compare import Comparison
from export.datasets.dataset import Sample
from export.heads.examples import Examples

FORMAT_VERSION = 1
_OUR_RUN = re.compile(rb"\W*name,value\s+format,\d")

Rows = Iterable[Iterable[object]]


def as_json(comparison: Comparison) -> dict[str, Any]:
    ranking = [
        row | {"settings": entry.candidate.recipe.model_dump(), "heads": entry.heads}
        for row, entry in zip(_ranking(comparison), comparison.ranking, strict=True)
    ]
    return {**_run(comparison), "winner": comparison.scores, "ranking": ranking}


def recipe_file(report: Path) -> Path:
    return report.with_suffix(".winner.toml")


def save_recipe(comparison: Comparison, report: Path) -> Path:
    """The winner's, beside the report, since no name says which parts were swapped in."""
    file, recipe = recipe_file(report), comparison.ranking[0].candidate.recipe
    write_whole(file, tomli_w.dumps(recipe.model_dump(exclude_none=True, exclude={"description"})).encode())
    return file


def check_folder(folder: Path) -> None:
    """The names are common ones, and might be those of a user's own tables."""
    run = folder / "run.csv"
    is_ours = run.is_file() and _OUR_RUN.match(run.read_bytes())
    if folder.is_file() or (any(folder.glob("*")) and not is_ours):
        raise FileError(folder, "this holds other files; give --csv a new folder")


def save_csv(comparison: Comparison, folder: Path) -> None:
    samples, ranking, computed = comparison.dataset.samples, _ranking(comparison), comparison.bank.computed
    features = {f"features-{number}.csv": pixels for number, pixels in enumerate(computed, 1)}
    folds = zip(samples, comparison.bank.extracted.grouping.groups, comparison.folds + 1, strict=True)
    tables: dict[str, Rows] = {
        "run.csv": [("name", "value"), *_run(comparison).items(), *features.items()],
        "ranking.csv": [ranking[0], *(row.values() for row in ranking)],
        "folds.csv": [
            ("sample", "label", "group", "fold"),
            *((_name(s), s.label, *rest) for s, *rest in folds),
        ],
        "predictions.csv": _predictions(comparison),
        **{name: _features(samples, computed[pixels]) for name, pixels in features.items()},
    }
    for stale in folder.glob("features-[0-9]*.csv"):
        stale.unlink()
    for name, rows in tables.items():
        text = io.StringIO()
        write_rows(text, rows)
        write_whole(folder / name, text.getvalue().encode(errors="replace"))


def _run(comparison: Comparison) -> dict[str, Any]:
    return {
        "format": FORMAT_VERSION,
        "data": ", ".join(map(str, comparison.dataset.sources)),
        "seed": comparison.plan.seed,
        "folds": int(comparison.folds.max()) + 1,
        "grouped_by": comparison.bank.extracted.grouping.method,
        "ranked_by": comparison.plan.rank_by,
        **comparison.versions,
    }


def _ranking(comparison: Comparison) -> list[dict[str, Any]]:
    return [
        {
            "rank": rank,
            **entry.candidate.parts,
            "score": entry.score,
            "spread": entry.spread,
            "milliseconds": round(entry.milliseconds, 4),
            "kilobytes": entry.kilobytes,
            "folds_won": entry.folds_won,
        }
        for rank, entry in enumerate(comparison.ranking, 1)
    ]


def _predictions(comparison: Comparison) -> Iterator[Iterable[object]]:
    dataset = comparison.dataset
    yield ["rank", "sample", "label", "predicted", *(f"p({name})" for name in dataset.classes)]
    ranked = enumerate((entry.held_out for entry in comparison.ranking), 1)
    for rank, answers in chain([("winner", comparison.winner_held_out)], ranked):
        for sample, answer in zip(dataset.samples, answers.astype(np.float32), strict=True):
            guess = [dataset.classes[answer.argmax()]] if dataset.classes else []
            yield [rank, _name(sample), sample.label, *guess, *answer]


def _features(samples: list[Sample], examples: Examples) -> Iterator[Iterable[object]]:
    """Of each photo as it is, without its varied copies."""
    yield [
        "sample",
        "label",
        "patch",
        *(f"{block.name}: {name}" for block in examples.blocks for name in block.names),
    ]
    for sample, patches in zip(samples, examples.plain, strict=True):
        for number, row in enumerate(patches, 1):
            yield [_name(sample), sample.label, number, *row]


def _name(sample: Sample) -> str:
    return str(sample.photo or f"{sample.source} {sample.name}")
