"""Which of the photos show damage."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from edge.errors import FileError, RipelineError, suggest
from edge.fruit import BLEMISHED
from edge.progress import console
from export.datasets.classes import folded
from export.datasets.dataset import Dataset, Layout, Sample, some

# Taken as sound, such a folder would teach a model to pass the very fruit that it is meant to stop.
DAMAGE_WORDS = {"bad", "bruised", "damaged", "defect", "defective", "defects", "diseased"}
DAMAGE_WORDS |= {"moldy", "mouldy", "reject", "rejects", "rot", "rotten", "spotted"}


def names_count(layout: Layout, in_names: Iterable[str], expected: Collection[str]) -> bool:
    """Whether file names give the classes. A folder of sound fruit is one, unless they tell of damage."""
    telling = {*DAMAGE_WORDS, BLEMISHED, *expected, *map(folded, layout.defects)}
    return not layout.blemishes or not telling.isdisjoint(map(folded, in_names))


def sound_and_damaged(dataset: Dataset, strictly: bool) -> tuple[Dataset, list[Sample]]:
    """With its `defects` spelt as its classes are, and apart from it the photos filed as "blemished".

    Those are no class, since they may be of any. `strictly`, every defect must be a class.
    """
    layout, spelt = dataset.layout, {folded(name): name for name in dataset.classes}
    for name in layout.defects if strictly else ():
        if folded(name) not in spelt:
            raise RipelineError(
                f'--defects names "{name}", which is no class; {suggest(name, dataset.classes)}'
            )
    named = set(map(folded, layout.defects))
    apart = spelt.pop(BLEMISHED, None) if layout.blemishes else None
    if layout.blemishes and not named and (guessed := sorted(spelt.keys() & DAMAGE_WORDS)):
        named = set(guessed)
        dataset.notes.append(f"Taken as --defects, since they are named for damage: {some(guessed)}.")
        console.print(dataset.notes[-1])
    defects = tuple(name for key, name in spelt.items() if key in named)
    if (defects or apart) and len(defects) == len(spelt):
        raise FileError(dataset.sources[0], "all of its classes are damage; add a folder of sound fruit")
    kept = replace(
        dataset,
        samples=[each for each in dataset.samples if each.label != apart],
        classes=[name for name in dataset.classes if name != apart],
        layout=replace(layout, defects=defects, order=tuple(name for name in layout.order if name != apart)),
    )
    return kept, [each for each in dataset.samples if each.label == apart]
