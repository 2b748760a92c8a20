"""What a model records of how it was trained, and what the one that replaces it takes over."""

import os
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from edge.errors import FileError
from edge.model.card import Card
from edge.progress import console
from export.datasets.classes import folded, in_order
from export.datasets.corrections import is_correction
from export.datasets.dataset import Dataset, Layout, Sample, some, stage_of
from export.datasets.reading import read_training_data
from export.recipe import Recipe


def recorded(layout: Layout, model: Path) -> dict[str, Any]:
    """For the card. A table's path is relative to the model, so that a project's folder can be moved."""
    options = {name: value for name, value in asdict(layout).items() if value}
    if layout.sensors:
        table, home = layout.sensors.absolute(), model.parent.absolute()
        path = os.path.relpath(table, home) if table.drive == home.drive else table
        options["sensors"] = Path(path).as_posix()
    return options


def layout_of(card: Card) -> Layout:
    """The options that it was trained with, as far as it shows them if it is too old to have a record."""
    if "options" in card.recipe:
        return TypeAdapter(Layout).validate_python(card.recipe["options"])
    rule = re.fullmatch("--group (.+)", card.scores.get("grouped_by", ""))
    cascade = any(head.get("job") for head in card.recipe.get("heads", ()))
    layout = Layout(group=rule[1] if rule else None, target=card.target, cascade=cascade)
    places = sorted(zip(card.positions or range(len(card.classes)), card.classes, strict=True))
    order = dict.fromkeys(stage_of(name, layout) for _, name in places)
    return replace(layout, order=tuple(order)) if card.ordered else layout


def recipe_of(card: Card) -> tuple[str, Recipe] | None:
    """As it was then, whatever has become of its file. An imported model or a bare detector has none."""
    try:
        recipe = Recipe.model_validate({k: v for k, v in card.recipe.items() if k in Recipe.model_fields})
    except ValidationError:
        return None
    return card.recipe["name"], recipe


def read_as_before(
    old: Path, card: Card, data: Sequence[Path], given: Layout, boxed: Sequence[Sample] = ()
) -> Dataset:
    """With each option that was not `given` as the model `old` had it."""
    before = layout_of(card)
    if not given.sensors and (before.sensors or (card.crop and card.sensors)):
        before = replace(before, sensors=_table(old, before.sensors, data))
    taken = {name: value for name, value in vars(before).items() if value and not getattr(given, name)}
    if taken:
        console.print(f"As for {old.name}: {' '.join(as_option(*each) for each in taken.items())}")
    layout = replace(given, **taken)
    # An order makes classes of a table's numbers. Any other waits, since the classes may have changed.
    waits = "order" in taken and not (layout.target and all(name.isdigit() for name in layout.order))
    dataset = read_training_data(
        data, replace(layout, order=()) if waits else layout, boxed, one_will_do=True
    )
    dataset = _in_old_order(dataset, layout.order) if waits else dataset
    return _with_strangers_apart(dataset) if "group" in taken else dataset


def as_option(name: str, value: object) -> str:
    words = ",".join(value) if isinstance(value, tuple) else value
    return f"--{name}" if value is True else f"--{name} {words}"


def _table(old: Path, noted: Path | None, data: Sequence[Path]) -> Path:
    """Where it was, or else by the data, since a model is often fetched back from a station."""
    folders = [Path(), *(folder for source in data for folder in (source, source.parent))]
    places = [old.parent / noted, *(folder / noted.name for folder in folders)] if noted else []
    if table := next((each for each in places if each.is_file()), None):
        return Path(os.path.normpath(table))
    named = f" ({noted.name})" if noted else ""
    raise FileError(old, f"it was trained with a table{named} that cannot be found; give it as --sensors")


def _with_strangers_apart(dataset: Dataset) -> Dataset:
    """New photos need not be named as the old ones were."""
    rule = dataset.layout.group or ""
    strangers = {
        each
        for each in dataset.samples
        if each.photo and each.group is None and rule != "folder"
        if is_correction(each) or not re.search(rule, each.photo.name)
    }
    if names := [each.name for each in dataset.samples if each in strangers and not is_correction(each)]:
        dataset.notes.append(
            f"Taken as separate fruit, since --group {rule} does not match them: {some(names)}."
        )
        console.print(dataset.notes[-1])
    samples = [
        replace(each, group=str(each.photo)) if each in strangers else each for each in dataset.samples
    ]
    return replace(dataset, samples=samples)


def _in_old_order(dataset: Dataset, order: tuple[str, ...]) -> Dataset:
    """Unless there is a new class, whose place only the user knows."""
    stages = {folded(stage_of(name, dataset.layout)) for name in dataset.classes}
    if len(stages) < 2 or not stages <= set(map(folded, order)):
        return dataset
    kept = tuple(name for name in order if folded(name) in stages)
    classes, layout = in_order(dataset.samples, replace(dataset.layout, order=kept))
    return replace(dataset, classes=classes, layout=layout)
