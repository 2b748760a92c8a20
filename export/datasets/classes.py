"""Class names: which spellings are one class, what order classes go in, and whether they can be learnt."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from edge.errors import FileError, RipelineError, suggest
from edge.vision.photos import natural_order
from export.datasets.dataset import Dataset, Layout, Sample, stage_of, variety_of

MAX_CLASSES = 1000
LEAST_FOR_A_NUMBER = 10


def folded(name: str) -> str:
    """macOS stores accents apart from their letters, and Windows cannot tell Ripe from ripe."""
    return unicodedata.normalize("NFKC", name).casefold().strip()


def respelt(samples: list[Sample], known: Sequence[str], notes: list[str]) -> list[Sample]:
    """One spelling for each class, and for each part of a cascade's: a known one, else the commonest."""
    counts = Counter(str(sample.label) for sample in samples)
    if len(counts) > MAX_CLASSES:
        raise FileError(
            samples[0].source, f"it has over {MAX_CLASSES} classes; label by class, not by single fruit"
        )
    spellings: dict[str, str] = {}
    for name in [*known, *(name for name, _ in counts.most_common())]:
        for part in name.split("/"):
            spellings.setdefault(folded(part), unicodedata.normalize("NFC", part).strip())
    names = {name: "/".join(spellings[folded(part)] for part in name.split("/")) for name in counts}
    notes += [
        f'"{typed}" was read as the class "{name}".'
        for typed, name in names.items()
        if unicodedata.normalize("NFC", typed) != name
    ]
    return [replace(sample, label=names[str(sample.label)]) for sample in samples]


def in_order(samples: list[Sample], layout: Layout) -> tuple[list[str], Layout]:
    """The classes, and the layout with its order in their own spelling."""
    classes = sorted({str(sample.label) for sample in samples}, key=natural_order)
    if not layout.order:
        return classes, layout
    stages = {folded(stage): stage for stage in (stage_of(name, layout) for name in classes)}
    for name in layout.order:
        if folded(name) not in stages:
            raise RipelineError(
                f'--order names "{name}", which is no class; {suggest(name, stages.values())}'
            )
    order = tuple(stages[folded(name)] for name in layout.order)
    for stage in stages.values():
        if order.count(stage) != 1 or len(order) < 2:
            raise RipelineError(f'--order must name "{stage}" once; list every class, from first to last')
    varieties = list(dict.fromkeys(variety_of(name) if layout.cascade else "" for name in classes))
    classes.sort(key=lambda name: order.index(stage_of(name, layout)))
    classes.sort(key=lambda name: varieties.index(variety_of(name) if layout.cascade else ""))
    return classes, replace(layout, order=order)


def check_several_classes(dataset: Dataset) -> None:
    if len(dataset.classes) == 1:
        counting = ", or give --scenes to count and size this one" if dataset.photos else ""
        cause = f'"{dataset.classes[0]}" is the only class; add {dataset.noun} of another{counting}'
        raise FileError(dataset.samples[0].source, cause)


def check_trainable(dataset: Dataset) -> None:
    source, noun = dataset.samples[0].source, dataset.noun[:-1]
    if not dataset.classes:
        if dataset.layout.cascade:
            raise FileError(source, f'"{dataset.target}" holds numbers, not classes; leave out --cascade')
        if len(dataset.samples) < LEAST_FOR_A_NUMBER or len(set(dataset.labels)) < 2:
            raise FileError(
                source, f'"{dataset.target}" needs {LEAST_FOR_A_NUMBER} or more {noun}s that differ; add some'
            )
        return
    counts, bare = Counter(sample.label for sample in dataset.samples), dict[str, str]()
    for name, sample in {str(sample.label): sample for sample in dataset.samples}.items():
        # Only their owner knows: madura and madúra are one class, but dưa and dừa are melon and coconut.
        if (twin := bare.setdefault(_without_accents(name), name)) != name:
            raise FileError(
                sample.source,
                f'the classes "{twin}" and "{name}" differ only in accents or punctuation; '
                "spell them alike if they are one class, or else rename one",
            )
        if dataset.layout.cascade and "/" not in name:
            raise FileError(sample.source, f'a cascade needs classes written as variety/stage, not "{name}"')
    for sample in dataset.samples:
        if counts[sample.label] < 2 and not sample.boxed:
            raise FileError(
                sample.source,
                f'the class "{sample.label}" has one {noun} ({sample.name}), and a test needs two; add more',
            )


def _without_accents(name: str) -> str:
    """Only Latin, Greek and Cyrillic accents go; in other scripts such marks are part of the letter."""
    letters = unicodedata.normalize("NFD", folded(name))
    return "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f").rstrip(".")
