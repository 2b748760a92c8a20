"""The folder that `annotate` keeps. Each round adds a folder, and no label in one is ever rewritten."""

import hashlib
import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from edge.errors import FileError
from edge.files import write_whole
from edge.progress import console
from edge.settings import first_problem
from edge.vision.photos import is_clutter, natural_order
from export.annotations.boxed import BoxedPhoto
from export.annotations.classes import folded
from export.annotations.coco import coco_document
from export.annotations.reading import Annotations
from export.annotations.writing import write_boxes
from export.labelling.proposals import Proposal

FORMAT_VERSION = 1
LEDGER = "rounds.json"
CHANCE = 0.02  # a later round is kept unless it scores this much lower, since few photos are held out
_KEY_IN_NAME = re.compile(r"-id([0-9a-f]{12})")


def key_of(photo: Path) -> str:
    """From the content, so that a photo may be moved or renamed between rounds."""
    return hashlib.sha256(photo.read_bytes()).hexdigest()[:12]


def _key_in(stem: str) -> str | None:
    """Tools rename photos: Label Studio puts a number or a part of an address in front."""
    keys = _KEY_IN_NAME.findall(stem)
    return keys[-1] if keys else None


def queues_in(folder: Path) -> list[Path]:
    """The latest last. None, if it is not a folder that `annotate` keeps."""
    return sorted(folder.glob("round-*/review"), key=natural_order) if (folder / LEDGER).is_file() else []


def annotations_in(queue: Path) -> Annotations:
    return Annotations(queue, identity=lambda stem: _key_in(stem) or folded(stem))


def _note_unread(queue: Path, read: Collection[Path]) -> None:
    used = {file.relative_to(queue.absolute()).parts[0] for file in read}
    for entry in sorted(queue.iterdir()):
        is_export = entry.is_dir() or entry.suffix.lower() in (".json", ".xml", ".zip")
        if is_export and not is_clutter(entry.name) and not {entry.name, entry.stem} & used:
            console.print(f"{entry}: no corrections were read from it; export its boxes again, and unpack")


class Round(BaseModel):
    number: int
    by_people: int  # photos that it trained on, corrections included
    corrected: int
    by_machine: int
    teaching: str  # a digest of the recipe and of people's labels
    accepted: str  # a digest of which photos the machine's labels were for
    held_out: dict[str, Any]
    test: dict[str, Any] | None


class Ledger(BaseModel, extra="forbid"):  # or any JSON of this name would pass, and be overwritten
    format: Annotated[int, Field(le=FORMAT_VERSION)] = FORMAT_VERSION
    held_out: list[str] = []  # keys of photos, fixed in the first round so that rounds compare
    rounds: list[Round] = []

    @property
    def kept(self) -> Round:
        """A round with more of people's labels always replaces those before it."""
        peers = [each for each in self.rounds if each.teaching == self.rounds[-1].teaching]
        best = max(each.held_out["map50"] for each in peers)
        return next(each for each in reversed(peers) if each.held_out["map50"] >= best - CHANCE)


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder, self.model, self.report = folder, folder / "model.onnx", folder / "report.html"
        self.checkpoint, self._ledger_file = folder / "model.checkpoint", folder / LEDGER
        if self._ledger_file.exists():
            try:
                self.ledger = Ledger.model_validate_json(self._ledger_file.read_bytes())
            except ValidationError as error:
                cause = f"it is damaged or from a newer Ripeline ({first_problem(error)})"
                raise FileError(self._ledger_file, f"{cause}; restore it, or upgrade") from error
        elif folder.exists() and not all(is_clutter(each.name) for each in folder.iterdir()):
            raise FileError(folder, "it holds other files; give -o a new folder, or that of earlier rounds")
        else:
            self.ledger = Ledger()

    def save(self) -> None:
        write_whole(self._ledger_file, self.ledger.model_dump_json(indent=1).encode())

    def round_folder(self, number: int) -> Path:
        return self.folder / f"round-{number}"

    def model_of(self, number: int) -> Path:
        return self.round_folder(number) / "model.onnx"

    def corrections(self, originals: Mapping[str, Path]) -> list[BoxedPhoto]:
        """Every queued photo that a person has saved, the latest round's word standing."""
        latest = {}
        for queue in queues_in(self.folder):
            annotations = annotations_in(queue)
            _note_unread(queue, annotations.files)
            for split in annotations.splits:
                for each in annotations.read(split).photos:
                    if not each.by_machine:
                        key = _key_in(each.photo.stem) or key_of(each.photo)
                        latest[key] = replace(each, photo=originals.get(key, each.photo))
        return list(latest.values())

    def queue(self, folder: Path, doubtful: Sequence[Proposal], classes: Sequence[str]) -> None:
        """Pascal VOC for LabelImg, numbered so that it opens them in order, and the same as COCO for CVAT."""
        photos = [each.boxed for each in doubtful]
        stems = [f"{n:04}-{each.photo.stem[:50]}-id{key_of(each.photo)}" for n, each in enumerate(photos, 1)]
        copies = write_boxes(folder, photos, classes, "voc", stems)
        write_whole(folder.with_name("review.coco.json"), json.dumps(coco_document(copies, classes)).encode())

    def record_origins(self, folder: Path, accepted: Sequence[Proposal]) -> None:
        boxes = [
            {"photo": str(each.boxed.photo), "label": box.name, "box": box.xyxy, "confidence": confidence}
            for each in accepted
            for box, confidence in zip(each.boxed.boxes, each.confidences, strict=True)
        ]
        origins = {"format": FORMAT_VERSION, "labelled_by_round": self.ledger.kept.number, "boxes": boxes}
        write_whole(folder / "machine-boxes.json", json.dumps(origins).encode())
