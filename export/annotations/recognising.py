"""Whether what a user gives is photos with boxes, or folders of classes."""

from pathlib import Path

from edge.errors import FileError
from edge.vision.photos import list_photos
from export.annotations.classes import folded
from export.annotations.description import SUFFIXES
from export.annotations.layout import label_files
from export.annotations.reading import Annotations
from export.splits import is_side, split_named


def holds_boxes(data: Path) -> bool:
    """Folders that may be classes are taken as such, unless the boxes in them have classes of their own."""
    if not data.is_dir():
        return data.suffix.lower() in (".json", ".xml", *SUFFIXES)
    if not label_files(data):
        return False
    photos = list_photos(data)
    places = {
        tuple(
            name for name in photo.relative_to(data).parts[:-1] if not is_side(name) and not split_named(name)
        )
        for photo in photos
    }
    folders = {folded(name) for place in places for name in place}
    try:
        names = Annotations(data).class_names
    except FileError:
        if len(places - {()}) > 1 and not any(is_side(photo.parent.name) for photo in photos):
            return False  # a note that is named like a photo
        raise
    if not names or len(places - {()}) < 2:
        return bool(names)
    return all(is_side(photo.parent.name) for photo in photos) or (len(names) > 1 and not names & folders)
