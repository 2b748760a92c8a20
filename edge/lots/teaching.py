"""Corrections as class folders, for `ripeline train`."""

from collections import Counter
from contextlib import closing
from pathlib import Path

from edge.errors import FileError
from edge.lots.book import Book

_CORRECTED = """
    SELECT amendment.fruit, correction, calibrated, jpeg FROM amendment
    JOIN photo ON photo.fruit = amendment.fruit JOIN fruit ON fruit.id = amendment.fruit
    WHERE correction IS NOT NULL AND NOT undone
"""


def export_corrections(records: Path, folder: Path) -> dict[str, int]:
    """Returns the number of photos in each class.

    Run again, it brings the folder up to date. It touches no file but this station's earlier exports,
    so several stations can share one folder.
    """
    written: set[Path] = set()
    classes = Counter[str]()
    with closing(Book(records)) as book:
        station = f"station-{book.value('SELECT identity FROM source')[:8]}"
        for fruit, label, calibrated, jpeg in book.sql(_CORRECTED):
            # A cascade's "variety/stage" nests, but no class may lead out of the folder.
            if not (folder / label).resolve().is_relative_to(folder.resolve()):
                raise FileError(
                    folder, f'"{label}" cannot be a folder in it; rename the class and train again'
                )
            path = folder / label / f"{station}_fruit{fruit}_view0{'_calibrated' if calibrated else ''}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(jpeg)
            written.add(path)
            classes[label] += 1
    for stale in set(folder.rglob(f"{station}_fruit*.jpg")) - written:
        stale.unlink()
        if stale.parent != folder and not any(stale.parent.iterdir()):
            stale.parent.rmdir()
    return dict(classes)
