"""Corrections as class folders, for `ripeline train`."""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import TypedDict

from edge.errors import FileError
from edge.files import write_whole
from edge.lots.book import Book, open_book

FORMAT_VERSION = 1
_READINGS = ".readings.json"  # beside a photo, for a model that takes sensors

_EVER_CORRECTED = """
    SELECT changed.fruit, last_change, CASE WHEN NOT undone THEN correction END, calibrated, sensors, jpeg
    FROM (SELECT fruit, max(id) AS last_change FROM change GROUP BY fruit HAVING max(what = 'grade')) changed
    LEFT JOIN amendment ON amendment.fruit = changed.fruit LEFT JOIN photo ON photo.fruit = changed.fruit
    LEFT JOIN fruit ON fruit.id = changed.fruit
"""


class _Exported(TypedDict):
    label: str | None
    change: int  # the last one to its fruit, at the time
    sha256: str


@dataclass
class Export:
    photos: Counter[str] = field(default_factory=Counter)  # by class
    without_photo: int = 0
    left_as_filed: list[str] = field(default_factory=list)  # photos that a person has moved or deleted


def export_corrections(records: Path, folder: Path) -> Export:
    """Run again, it brings the folder up to date. Several stations can share one.

    A photo is only ever moved or deleted if it lies where this put it, and its fruit has been changed since.
    """
    with open_book(records) as book:
        station = f"station-{book.identity[:8]}"
        ledger_file = folder / f".{station}.json"
        ledger = _read_ledger(ledger_file)
        try:
            return _export(book, folder, station, ledger)
        finally:
            if ledger:
                write_whole(ledger_file, json.dumps({"format": FORMAT_VERSION, "photos": ledger}).encode())


def _export(book: Book, folder: Path, station: str, ledger: dict[str, _Exported]) -> Export:
    export = Export()
    found = {path.stem.removesuffix("_calibrated"): path for path in folder.rglob(f"{station}_*.jpg")}
    for fruit, change, label, calibrated, sensors, jpeg in book.sql(_EVER_CORRECTED):
        if jpeg is None:
            export.without_photo += label is not None
            continue
        now = _Exported(label=label, change=change, sha256=hashlib.sha256(jpeg).hexdigest())
        # A folder that was wholly replaced by an old copy can give a number out again.
        names = (f"{station}_fruit{fruit}_view{view}" for view in count())
        name = next(name for name in names if ledger.get(name, now)["sha256"] == now["sha256"])
        before, path = ledger.get(name), found.get(name)
        filed_as = path and path.parent.relative_to(folder).as_posix()
        if before is None or change > before["change"]:
            if filed_as == (before and before["label"]) and filed_as != label:
                _remove(path, folder)
                file_name = f"{name}_calibrated.jpg" if calibrated else f"{name}.jpg"
                filed_as = label and _write(folder, label, file_name, jpeg, sensors)
            ledger[name] = now
        if filed_as != (said := ledger[name]["label"]):
            fate = f"is in {filed_as}" if filed_as else "was deleted"
            export.left_as_filed.append(f"{name} {fate}, where the station has {said or 'no correction'}")
        if filed_as:
            export.photos[filed_as] += 1
    return export


def _read_ledger(path: Path) -> dict[str, _Exported]:
    if not path.exists():
        return {}
    try:
        saved = json.loads(path.read_bytes())
    except ValueError as error:
        raise FileError(
            path, "it is damaged; delete it, and the photos will be left where they are"
        ) from error
    if saved["format"] > FORMAT_VERSION:
        raise FileError(path, f"it is in a newer format ({saved['format']}); upgrade Ripeline")
    return saved["photos"]


def _write(folder: Path, label: str, name: str, jpeg: bytes, sensors: str | None) -> str:
    # A cascade's "variety/stage" nests, but no class may lead out of the folder.
    if not (folder / label).resolve().is_relative_to(folder.resolve()):
        raise FileError(folder, f'"{label}" cannot be a folder in it; rename the class and train again')
    write_whole(path := folder / label / name, jpeg)
    if sensors:
        write_whole(path.with_suffix(_READINGS), sensors.encode())
    return label


def _remove(path: Path | None, folder: Path) -> None:
    if path:
        path.unlink()
        path.with_suffix(_READINGS).unlink(missing_ok=True)
        if path.parent != folder and not any(path.parent.iterdir()):
            path.parent.rmdir()
