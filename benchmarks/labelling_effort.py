"""How good a model `label` gives for a fifth as many actions as there are photos.

python benchmarks/labelling_effort.py DATA avocados strawberries palm-bunches

The true labels stand in for a person's answers, and go through the page's own screens. Typing a name,
dragging a slider, adding a stage, correcting one fruit and accepting a screen are one action each. In one
row, fruit that are selected and given a class together are one action, as they are to Undo. Models are the
default recipe's, and are scored on the test split. With --validate that is not opened, and a fifth of the
training fruit is held out in its place.
"""

import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import combinations_with_replacement
from pathlib import Path
from tempfile import TemporaryDirectory

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import click
import numpy as np

from export.datasets.dataset import Layout
from export.datasets.folds import assign_folds
from export.datasets.reading import read_training_data
from export.piles import editing
from export.piles.pile import Pile
from export.piles.screens import Proposed, Screens
from export.piles.sitting import Sitting
from export.recipe import read_recipe
from export.training.extraction import extract
from export.training.measured import measure
from export.training.tasks import task_of

STAGES = {
    "avocados": ["1-underripe", "2-breaking", "3-ripe", "4-late-ripe", "5-overripe"],
    "strawberries": ["unripe", "partripe", "ripe"],
    "palm-bunches": ["unripe", "ripe", "overripe"],
}
FRUIT_NAMES = {"avocados": r"^fruit\d+", "strawberries": r"^W\d+"}
OFFERED_STAGES = 3
TOGETHER = "the page, selecting several"
ASKING: dict[str, Callable[[Screens], list[Proposed]]] = {
    "the page": Screens.worth_asking,
    TOGETHER: Screens.worth_asking,
    "only the most doubtful": lambda screens: screens.proposals()[: screens.screenful],
    "proposals at random": lambda screens: sorted(screens.proposals(), key=lambda each: each.row)[
        : screens.screenful
    ],
}


class Person:
    """Knows each photo's class, and stops when the actions run out."""

    def __init__(self, pile: Pile, truth: dict[str, str], stages: list[str], together: bool) -> None:
        self.together = together
        self.pile, self.stages, self.actions = pile, stages, len(truth) // 5
        self.albums = pile.census.albums
        self.files = [pile.pictures[album[0].picture].file for album in self.albums]
        self.truth = [truth[file] for file in self.files]

    def accept(self, offered: dict[int, str]) -> None:
        moves = defaultdict(list)
        for row in (row for row, name in offered.items() if name != self.truth[row]):
            moves[self.truth[row] if self.together else row].append(row)
        for rows in moves.values():
            self._label(rows)
        self._label([row for row, name in offered.items() if name == self.truth[row]])

    def _label(self, rows: list[int]) -> None:
        if rows and self.actions > 0:
            self.actions -= 1
            editing.label(self.pile, {self.albums[row][0].id: self.truth[row] for row in rows})

    def begin(self) -> None:
        """On whichever of Stages and Groups plainly takes fewer actions for each fruit that it labels."""
        screens, count = Screens(self.pile), len(self.stages)
        cut, groups = self._best_cut(screens.along_colour()), screens.groups()
        setting_up = count + (count - 1) + abs(count - OFFERED_STAGES)
        named = [dict.fromkeys(rows, self._commonest(rows)) for rows in groups]
        by_groups = sum(1 + self._wrong(each) for each in named) / sum(map(len, named))
        if (setting_up + 1 + self._wrong(cut)) / len(cut) <= by_groups:
            self.actions -= setting_up
            self.accept(cut)
            return
        for name in self.stages:  # one group of each class is enough for proposals
            self.accept(max(named, key=lambda group: np.mean([self.truth[row] == name for row in group])))

    def _wrong(self, offered: dict[int, str]) -> int:
        return sum(name != self.truth[row] for row, name in offered.items())

    def _commonest(self, rows: list[int]) -> str:
        return max(self.stages, key=[self.truth[row] for row in rows].count)

    def _best_cut(self, rows: list[int]) -> dict[int, str]:
        truth = np.array([self.stages.index(self.truth[row]) for row in rows])
        cuts = np.array([*combinations_with_replacement(range(len(rows) + 1), len(self.stages) - 1)], np.int8)
        stages = (cuts[:, :, None] <= np.arange(len(rows), dtype=np.int8)).sum(axis=1, dtype=np.int8)
        best = stages[(stages == truth).sum(axis=1).argmax()]
        return {row: self.stages[stage] for row, stage in zip(rows, best, strict=True)}

    def labelled(self, ask: Callable[[Screens], list[Proposed]]) -> set[str]:
        self.begin()
        while self.actions > 0 and (proposals := ask(Screens(self.pile))):
            self.accept({each.row: each.name for each in proposals})
        return {file for file, label in zip(self.files, self.pile.labels(), strict=True) if label}


@contextmanager
def piled(photos: dict[str, Path]) -> Iterator[Pile]:
    """Under names that say nothing."""
    with TemporaryDirectory() as folder:
        Path(folder, "pile").mkdir()
        for name, photo in photos.items():
            shutil.copyfile(photo, Path(folder, "pile", name))
        sitting = Sitting(Path(folder, "pile"), Path(folder, "labels"))
        sitting.filing.end()
        sitting.reading.wait()
        yield sitting.pile
        sitting.pile.store.close()


def trial(data: Path, name: str, runs: int, validate: bool) -> None:
    layout, recipe = Layout(group=FRUIT_NAMES.get(name)), read_recipe("default")
    measured = measure(read_training_data(data / name / "train", layout), "default", recipe)
    dataset, examples, task = measured.dataset, measured.examples, task_of(measured.dataset)
    folds = assign_folds(examples.labels, examples.groups)
    if not validate:
        test = extract(read_training_data(data / name / "test", layout), [(measured.extractor, 0)]).examples[
            0
        ]
    results, stops = defaultdict(list), []
    for run in range(runs):
        pool = np.flatnonzero(folds != run % (folds.max() + 1)) if validate else np.arange(len(folds))
        if validate:
            test = examples[np.setdiff1d(np.arange(len(folds)), pool)]
        shuffled = np.random.default_rng(run).permutation(pool)
        rows = {f"{number}{dataset.photos[row].suffix}": row for number, row in enumerate(shuffled)}
        chosen = {"all labels": shuffled, "one at a time, at random": shuffled[: len(pool) // 5]}
        with piled({file: dataset.photos[row] for file, row in rows.items()}) as pile:
            truth = {file: str(dataset.samples[row].label) for file, row in rows.items()}
            for way, ask in ASKING.items():
                person = Person(pile, truth, STAGES[name], together=way == TOGETHER)
                chosen[way] = np.array([rows[file] for file in person.labelled(ask)])
                if way == "the page":
                    gain = Screens(pile).gain_from_doubling()
                    stops.append(bool(gain and gain.is_spent))
                while pile.done:
                    pile.undo()
        for way, taught in chosen.items():
            answers = task.fit(recipe, examples[np.sort(taught)], {}).predict(test.plain).argmax(axis=1)
            results[way].append((100 * np.mean(answers == test.labels), len(taught)))
    click.echo(f"{name}: {len(pool)} photos, {len(pool) // 5} actions, {runs} runs")
    for way, each in results.items():
        accuracy, labels = np.transpose(each)
        spread = f"{accuracy.min():.1f} to {accuracy.max():.1f}"
        click.echo(f"  {way:28} {accuracy.mean():.1f}% ({spread}) from {labels.mean():.0f} labels")
    click.echo(f"  it said that more labels had stopped helping in {sum(stops)} runs")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("sets", nargs=-1, type=click.Choice(list(STAGES)))
@click.option("--runs", default=10, help="Each mixes the pile differently.")
@click.option("--validate", is_flag=True)
def main(data: Path, sets: tuple[str, ...], runs: int, validate: bool) -> None:
    for name in sets:
        trial(data, name, runs, validate)


if __name__ == "__main__":
    main()
