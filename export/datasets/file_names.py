"""Classes that are written in photos' names, as in ripe_001.jpg or 0042-half ripe.png."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from export.datasets.classes import folded

MOSTLY = 0.8
_GENERATED = re.compile(
    r"(_[a-z]{3,4})?\.rf\.\w+$|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![a-z])[0-9a-f]{8,}(?![a-z])"
    r"|(?<![a-z])(img|dsc[a-z]?|dji|pxl|gopr|mvimg|image|photo|pic|frame|screenshot|whatsapp|copy)(?![a-z])",
    re.IGNORECASE,
)
_WORDS = re.compile(r"(?:stage|class|grade|level)[-_ ]?\d\d?(?=[-_ .(]+\d)|\D+", re.IGNORECASE)


def classes_in_names(photos: Sequence[Path], known: Collection[str]) -> dict[Path, str]:
    """By the first words between numbers that part the photos into classes. `known` ones are folded."""
    phrases = {photo: _phrases(photo.stem) for photo in photos}
    for place in range(2):
        named = {photo: each[place] for photo, each in phrases.items() if len(each) > place}
        counts = Counter(map(folded, named.values()))
        classes = {name for name, count in counts.items() if name in known or (count > 1 and len(name) > 1)}
        named = {photo: name for photo, name in named.items() if folded(name) in classes}
        if (len(classes) > 1 or classes & {*known}) and len(named) >= MOSTLY * len(photos):
            return named
    return {}


def _phrases(stem: str) -> list[str]:
    parts = (
        part for piece in _GENERATED.sub("/", stem).split("/") for part in _WORDS.findall(piece.strip("_- "))
    )
    return [phrase for part in parts if (phrase := part.strip("_-.()[]#, "))]
