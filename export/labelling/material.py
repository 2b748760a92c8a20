"""What `annotate` has to work with: people's labels, photos kept for scoring, and the unlabelled pool."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from edge.errors import FileError
from edge.parallel import in_parallel
from edge.progress import console
from edge.vision.photos import list_photos
from export.annotations.boxed import BoxedPhoto, BoxedSet
from export.annotations.classes import classes_in, respelt
from export.annotations.reading import Annotations
from export.finders.evaluation import truths_in
from export.finders.holdout import Division, choose_held_out, divide, scene_groups
from export.labelling.workspace import Workspace, key_of


@dataclass(frozen=True)
class Material:
    classes: list[str]
    by_people: list[BoxedPhoto]
    corrected: int  # how many of those came from the queues
    pool: list[Path]
    keys: dict[Path, str]
    groups: dict[Path, int]
    held_out: set[Path]  # among `by_people`, when there is no validation split
    validation: list[BoxedPhoto]
    test: BoxedSet | None

    def division(self, by_machine: Sequence[BoxedPhoto]) -> Division:
        photos = [*self.by_people, *by_machine]
        if self.validation:
            return Division(photos, self.validation, [])
        return divide(photos, self.groups, self.held_out)


def gather(
    data: Path, folders: Sequence[Path], test_data: Path | None, group: str | None, workspace: Workspace
) -> Material:
    if workspace.folder.resolve().is_relative_to(data.resolve()):
        raise FileError(
            workspace.folder, f"it is inside {data}, which is only read; give -o a folder elsewhere"
        )
    annotations = Annotations(data)
    first = annotations.for_training()
    validation = [annotations.read("val")] if "val" in annotations.splits else []
    test = annotations.read("test") if "test" in annotations.splits else None
    if test_data:
        test = Annotations(test_data).for_scoring()
    seed = [each for each in first.photos if not each.by_machine]
    reserved = [each.photo for split in [*validation, test] if split for each in split.photos]

    offered = [*first.unlabelled, *(each.photo for each in first.photos if each.by_machine)]
    offered += [photo for folder in folders for photo in _photos_in(folder, workspace)]
    paths = [*reserved, *(each.photo for each in seed), *offered]
    keys = dict(zip(paths, in_parallel(key_of, paths), strict=True))
    originals = {keys[photo]: photo for photo in offered}
    corrections = workspace.corrections(originals)
    keys |= {each.photo: key_of(each.photo) for each in corrections}

    # A photo kept for scoring is never learnt from, under any name.
    scored = {keys[photo] for photo in reserved}
    known = scored | {keys[each.photo] for each in seed}
    corrections = [each for each in corrections if keys[each.photo] not in known]
    by_people = [each for each in seed if keys[each.photo] not in scored] + corrections
    spoken_for = scored | {keys[each.photo] for each in by_people}
    pool = [photo for key, photo in originals.items() if key not in spoken_for]
    if not pool and not corrections:
        raise FileError(data, "there are no unlabelled photos; give their folder after it")

    typed = [box.name for each in corrections for box in each.boxes]
    classes = classes_in([replace(first, photos=by_people, classes=first.classes + typed), *validation])
    by_people = respelt(by_people, classes)
    learnable = [*(each.photo for each in by_people), *pool]
    groups, _ = scene_groups(data, learnable + (reserved if group else []), group)
    if group:
        taken = {groups[photo] for photo in reserved}
        if same_scene := {photo for photo in pool if groups[photo] in taken}:
            console.print(f"Left out {len(same_scene)} unlabelled photos of scenes that are kept for scoring")
            pool = [photo for photo in pool if photo not in same_scene]

    held_out = set()
    if not validation:
        fixed = set(workspace.ledger.held_out)
        held_out = {each.photo for each in by_people if keys[each.photo] in fixed}
        held_out = held_out or choose_held_out(by_people, groups)
        if not held_out:
            raise FileError(
                data, "its labelled photos are all of one scene; label another, to score rounds on"
            )
        workspace.ledger.held_out = sorted(keys[photo] for photo in held_out)
    return Material(
        classes,
        by_people,
        len(corrections),
        pool,
        keys,
        groups,
        held_out,
        truths_in(validation[0], classes) if validation else [],
        test and BoxedSet(test.source, truths_in(test, classes), classes),
    )


def _photos_in(folder: Path, workspace: Workspace) -> list[Path]:
    ours = workspace.folder.resolve()
    photos = [photo for photo in list_photos(folder.absolute()) if not photo.resolve().is_relative_to(ours)]
    if not photos:
        raise FileError(folder, "there are no photos in this folder; give one with photos to label")
    return photos
