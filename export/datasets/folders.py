"""Photos with their classes: from their folders, from a table among them, or from their names."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from edge.errors import FileError, RipelineError
from edge.tables.cells import is_table
from edge.tables.table import read_table
from export.annotations.layout import label_files
from export.datasets.classes import folded
from export.datasets.dataset import Layout, Sample, some
from export.datasets.defects import names_count
from export.datasets.file_names import classes_in_names
from export.datasets.filing import Filed, Filing, Use, filings, in_use, root_of
from export.datasets.label_tables import Listed, listed_in, names_classes, tables_in


def read_folders(
    sources: Sequence[Path], layout: Layout, use: Use, known: Collection[str], notes: list[str]
) -> list[Sample]:
    """Each source is a folder, or a table of labels in one. `known` are classes that are expected."""
    if sources and not layout.sensors and (layout.ignore or layout.keep):
        raise RipelineError("--ignore and --keep name a table's columns; give the table with --sensors")
    return [each for filing in filings(sources, layout, known) for each in _read(filing, layout, use, notes)]


def _read(filing: Filing, layout: Layout, use: Use, notes: list[str]) -> list[Sample]:
    source, root = filing.source, root_of(filing.source)
    filed, labelled_by = _labelled(filing, layout, notes)
    if layout.blemishes and all(each.label is None for each in filed):
        filed, labelled_by = [replace(each, label=root.resolve().name) for each in filed], "the folder's name"
    filed = in_use(source, filed, use, notes)
    samples = [
        Sample(source, str(each.photo.relative_to(root)), each.label, each.photo, group=each.group)
        for each in filed
        if each.label is not None
    ]
    if not samples:
        raise FileError(
            source,
            "it has no nested folders, which a cascade needs; file photos as variety/stage/photo.jpg"
            if layout.cascade
            else "it has no class folders, and no table or file name gives the classes; "
            "make a folder for each, add a labels.csv of file and class, or sort them with `ripeline label`",
        )
    classes = [*dict.fromkeys(each.label for each in samples if each.label and isinstance(each.label, str))]
    as_what = f" as {some(classes, 6)}" if classes else ""
    notes.append(f"{source}: read {len(samples)} photos, labelled{as_what} by {labelled_by}.")
    if loose := [str(each.photo.relative_to(root)) for each in filed if each.label is None]:
        notes.append(f"Left out {len(loose)} with no one label from {labelled_by}: {some(loose)}.")
    stems = {each.photo.stem for each in filed}
    if unused := [file.name for file in label_files(root) if file.stem in stems]:
        notes.append(
            f"Passed over {len(unused)} files named like photos: {some(unused)}. "
            "If they hold boxes to learn from, give --recipe detector."
        )
    return samples


def _labelled(filing: Filing, layout: Layout, notes: list[str]) -> tuple[list[Filed], str]:
    """And in words, by what."""
    source, filed, known = filing.source, filing.photos, filing.expected
    depth = 2 if layout.cascade else 1
    by_folder = [
        replace(each, label="/".join(each.folders[:depth])) if len(each.folders) >= depth else each
        for each in filed
    ]
    folders = {folded(str(each.label)) for each in by_folder if each.label is not None}
    are_classes = len(folders) > 1 or any(name.partition("/")[0] in known for name in folders)
    may_be_classes = are_classes or (bool(folders) and not filing.alone)  # as corrections of one class are
    if layout.sensors:
        if layout.target or not may_be_classes:
            return [replace(each, label="") for each in filed], layout.sensors.name
        return by_folder, "their folders"

    are_classes &= not (layout.target or is_table(source))
    photos, remarks = [each.photo for each in filed], list[str]()
    listed = _listed(source, photos, layout, are_classes, remarks)
    if listed and (not are_classes or _cuts_across(listed, by_folder)):
        notes += remarks
        tables = [*dict.fromkeys(each.table.name for each in listed.values())]
        return [_as_listed(each, listed.get(each.photo)) for each in filed], some(tables)
    if layout.target or is_table(source):
        raise FileError(source, "no table labels its photos; give one that names each photo as --sensors")
    if (
        not may_be_classes
        and (named := classes_in_names(photos, known))
        and names_count(layout, named.values(), known)
    ):
        return [replace(each, label=named.get(each.photo)) for each in filed], "their file names"
    return by_folder, "their folders"


def _listed(
    source: Path, photos: list[Path], layout: Layout, beside_classes: bool, notes: list[str]
) -> dict[Path, Listed]:
    """`beside_classes`, a table counts only if it is sound and has a column such as "class"."""
    listed: dict[Path, Listed] = {}
    for file in [source] if is_table(source) else tables_in(source):
        try:
            table = read_table(file)
            found = (
                listed_in(table, photos, layout, notes) if names_classes(table) or not beside_classes else {}
            )
        except FileError:
            if beside_classes:
                continue
            raise
        for photo, each in found.items():
            before = listed.setdefault(photo, each)
            if folded(str(before.label)) != folded(str(each.label)) and not beside_classes:
                raise FileError(file, f"it and {before.table} label {photo.name} differently; remove one")
            listed[photo] = replace(before, split=before.split or each.split)
    return listed


def _cuts_across(listed: dict[Path, Listed], by_folder: list[Filed]) -> bool:
    """Whether the folders are days or batches: not named as the table's classes, and mixed within."""
    pairs = Counter(
        (folded(str(each.label)), folded(str(listed[each.photo].label)))
        for each in by_folder
        if each.photo in listed
    )
    folders, labels = ({pair[side] for pair in pairs} for side in range(2))
    commonest = sum(max(pairs[folder, label] for label in labels) for folder in folders)
    return 2 * len(listed) > len(by_folder) and not folders & labels and commonest < 0.9 * len(listed)


def _as_listed(filed: Filed, listed: Listed | None) -> Filed:
    if listed is None:
        return filed
    return replace(filed, label=listed.label, split=filed.split or listed.split, group=listed.group)
