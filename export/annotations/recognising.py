"""Whether what a user gives is photos with boxes, or folders of classes."""

from pathlib import Path

from edge.vision.photos import list_photos
from export.annotations.layout import is_structural, label_files
from export.annotations.reading import Annotations


def holds_boxes(data: Path) -> bool:
    """Folders named for classes are taken as such, whatever else lies among their photos."""
    if not data.is_dir():
        return data.suffix.lower() in (".json", ".yaml", ".yml")
    if not label_files(data):
        return False
    places = (photo.relative_to(data).parts[:-1] for photo in list_photos(data))
    named = {next((part for part in place if not is_structural(part)), None) for place in places}
    return len(named - {None}) < 2 and bool(Annotations(data).splits)
