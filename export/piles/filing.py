"""Keeping the files that `train` and `annotate` read in step with the labels."""

import io
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from glob import glob
from pathlib import Path

from edge.errors import FileError
from edge.files import write_whole
from edge.spreadsheet import write_rows
from export.annotations.boxed import BoxedPhoto
from export.annotations.coco import FILE_NAME, coco_document
from export.datasets.labelled import MANIFEST, PHOTOS, SCENES, Manifest
from export.piles.chores import Step
from export.piles.copies import Copy, ScenePhoto, class_photos
from export.piles.pile import Pile
from export.piles.scene_labels import checked_photos, outlined_scenes
from export.piles.screens import Screens

PROPOSALS = "machine-proposals.csv"


def file_pile(pile: Pile, folder: Path) -> Iterator[Step]:
    filed, scenes = pile.store.filed(), outlined_scenes(pile)
    present = _files_in(folder, f"{PHOTOS}/*/*") | _files_in(folder, f"{SCENES}/*")
    wanted: dict[str, Copy] = dict(class_photos(pile, dict.fromkeys(present, 0) | filed))
    wanted |= {boxed.photo.as_posix(): ScenePhoto(picture) for picture, boxed in scenes.items()}
    yield from _make_so(pile, folder, filed, wanted, present)
    _write_boxes(
        folder / SCENES / FILE_NAME, [each for each in scenes.values() if (folder / each.photo).exists()]
    )
    screens = Screens(pile)
    stages = [name for name in pile.decisions.order if name in screens.classes]
    ordered = len(stages) == len(screens.classes) > 1
    _keep(folder / MANIFEST, Manifest(order=tuple(stages) if ordered else ()).model_dump_json().encode())
    _keep(folder / PROPOSALS, _proposals(pile, screens))


def file_queue(pile: Pile, queue: Path) -> Iterator[Step]:
    """As an export from any other program would lie there."""
    yield Step("Writing the corrections")
    _write_boxes(queue / f"checked-{pile.store.identity[:6]}" / FILE_NAME, checked_photos(pile))


def _files_in(folder: Path, pattern: str) -> set[str]:
    return {path.replace(os.sep, "/") for path in glob(pattern, root_dir=folder)}  # noqa: PTH207  it is faster


def _make_so(
    pile: Pile, folder: Path, filed: Mapping[str, int], wanted: Mapping[str, Copy], present: set[str]
) -> Iterator[Step]:
    """Each file is on record before it is written, so that a kill leaves none unaccounted for."""
    new = {path: copy.picture.id for path, copy in wanted.items() if path not in filed}
    unwanted = {(Path(path).name, filed[path]): path for path in filed if path not in wanted}
    if new:
        pile.store.note_filed(new, ())
    missing = [path for path in wanted if path not in present]
    gone = []
    for done, path in enumerate(missing):
        yield Step("Writing the folders", done, len(missing))
        moved = unwanted.pop((Path(path).name, wanted[path].picture.id), None)
        gone += [moved] if moved else []
        try:
            if moved and moved in present:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / moved).replace(folder / path)
            else:
                write_whole(folder / path, wanted[path].content(pile.source))
        except FileError as error:
            pile.note(error)
    for path in filed.keys() - wanted.keys() - {*gone}:
        if _can_be_made_again(pile, filed[path]):
            (folder / path).unlink(missing_ok=True)
            gone.append(path)
    if gone:
        pile.store.note_filed({}, gone)
    for parent in {(folder / path).parent for path in gone}:
        with suppress(OSError):  # it still holds something
            parent.rmdir()


def _can_be_made_again(pile: Pile, picture: int) -> bool:
    """Not if it is gone. Nor can it be told whether a photo is wanted before it has been measured anew."""
    if picture not in pile.pictures or any(view.is_unmeasured for view in pile.views[picture]):
        return False
    try:
        return bool(pile.source.path_of(pile.pictures[picture].file))
    except FileError as error:
        pile.note(error)
        return False


def _write_boxes(file: Path, photos: Sequence[BoxedPhoto]) -> None:
    if photos:
        classes = sorted({box.name for each in photos for box in each.boxes})
        _keep(file, json.dumps(coco_document(photos, classes)).encode())
    else:
        file.unlink(missing_ok=True)
        with suppress(OSError):
            file.parent.rmdir()


def _proposals(pile: Pile, screens: Screens) -> bytes:
    rows: list[Sequence[object]] = [("file", "seconds", "left", "top", "right", "bottom", "proposed", "by")]
    for proposal in screens.proposals():
        view = screens.census.shown[proposal.row][0]
        picture = pile.pictures[view.picture]
        box = [
            round(edge * side) for edge, side in zip(view.corners.tolist(), 2 * picture.size_wh, strict=True)
        ]
        seconds = "" if picture.seconds is None else round(picture.seconds, 2)
        rows.append((picture.file, seconds, *box, proposal.name, "machine"))
    text = io.StringIO()
    write_rows(text, rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _keep(file: Path, content: bytes) -> None:
    if not file.exists() or file.read_bytes() != content:
        write_whole(file, content)
