"""Teaching a finder, and cutting out fruit for its grader, from photos with boxes or outlines."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from export.annotations.classes import classes_in, respelt
from export.annotations.reading import Annotations
from export.annotations.recognising import holds_boxes
from export.datasets.boxed import fruit_in
from export.datasets.dataset import Dataset, Layout, Sample
from export.datasets.reading import read_training_data
from export.finders.evaluation import note_unlabelled, truths_in
from export.finders.holdout import Division, choose_held_out, divide, scene_groups
from export.finders.recipe import DetectorRecipe, plan_for
from export.reports.finder import Lesson, losses_chart, scores_chart
from export.training.finder import TaughtFinder

MOST_OF_A_CLASS = 1500  # for the grader, which gains little from more


@dataclass(frozen=True)
class Boxes:
    source: Path
    classes: list[str]
    division: Division
    groups: dict[Path, int]
    held_out_by: str

    @classmethod
    def read(cls, data: Path, group: str | None) -> "Boxes":
        """A validation split in `data` is only ever scored, and a test split is not opened."""
        annotations = Annotations(data)
        labelled = annotations.for_training()
        note_unlabelled(labelled)
        validation = [annotations.read("val")] if "val" in annotations.splits else []
        classes = classes_in([labelled, *validation])
        photos = respelt(labelled.photos, classes)
        groups, method = scene_groups(data, [each.photo for each in photos], group)
        if validation:
            division, method = Division(photos, truths_in(validation[0], classes), []), "the validation split"
        else:
            division = divide(photos, groups, choose_held_out(photos, groups))
        return cls(data, classes, division, groups, method)

    def samples(self) -> list[Sample]:
        """Each fruit, with those of one scene in one group."""
        samples = [
            fruit
            for each in (*self.division.training, *self.division.late)
            for fruit in fruit_in(self.source, each, f"scene {self.groups[each.photo]}")
        ]
        rng, counts = np.random.default_rng(0), Counter(each.label for each in samples)
        return [each for each in samples if rng.random() * counts[each.label] < MOST_OF_A_CLASS]

    def teach(self, recipe: DetectorRecipe, checkpoint: Path, weights: Path | None) -> Lesson:
        from export.finders.fitting import fit_detector  # with it comes PyTorch

        division = self.division
        plan = plan_for(recipe, [*division.training, *division.late])
        fitted = fit_detector(division, self.classes, plan, checkpoint, weights)
        scores = {each["epoch"]: each["scores"] for each in fitted.history if "scores" in each}
        return Lesson(
            TaughtFinder.of(fitted.content, fitted.card),
            division=division,
            held_out_by=self.held_out_by,
            charts=[losses_chart(fitted.history), *scores_chart("Held out", "epoch", scores)],
        )


def read_fruit(sources: Sequence[Path], layout: Layout) -> Dataset:
    """What a grader learns from, with the fruit cut out of any photos that have boxes."""
    boxed = [source for source in sources if holds_boxes(source)]
    fruit = [each for source in boxed for each in Boxes.read(source, layout.group).samples()]
    return read_training_data([source for source in sources if source not in boxed], layout, fruit)
