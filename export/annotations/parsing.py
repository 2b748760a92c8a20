"""One label file as records, by whichever format it turns out to be in."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from xml.etree.ElementTree import ParseError

from defusedxml.ElementTree import fromstring

from edge.errors import FileError
from export.annotations.boxed import Record
from export.annotations.coco import is_coco, read_coco
from export.annotations.cvat import read_cvat
from export.annotations.dota import is_dota, read_dota
from export.annotations.label_studio import is_label_studio, read_label_studio
from export.annotations.labelme import is_labelme, read_labelme
from export.annotations.voc import read_voc
from export.annotations.yolo import Legend, read_lines, read_yolo

MAX_LABEL_BYTES = 500_000_000
_SIGNS_OF_LABELS = {
    ".txt": re.compile(rb"\A\W*(?:imagesource:|(?:[-\d.e]+\s+){4}[-\d.])"),
    ".xml": re.compile(rb"<annotations?[\s>]"),
    ".json": re.compile(rb'"(?:annotations|images|shapes|[a-z]+labels)"\s*:\s*\['),
}
_JSON_LINES = re.compile(rb"\{.*\}\s*\n\{")


def records_in(file: Path, expected: bool, legend_of: Callable[[Path], Legend]) -> list[Record]:
    """A note, a list or a log has none. A file that is `expected` to hold labels must be sound."""
    if file.stat().st_size > MAX_LABEL_BYTES:
        raise FileError(file, f"it is over the limit of {MAX_LABEL_BYTES // 10**6} MB; split the set")
    suffix, content = file.suffix.lower(), file.read_bytes()
    if suffix not in _SIGNS_OF_LABELS:
        return []
    # Without its zeros, UTF-16 shows the same signs.
    if not expected and not _SIGNS_OF_LABELS[suffix].search(content.replace(b"\0", b"")):
        return []
    try:
        if suffix == ".txt":
            lines = [line for line in read_lines(file) if line and not line.startswith("#")]
            return [
                read_dota(file, lines) if is_dota(lines) else read_yolo(file, lines, legend_of(file.parent))
            ]
        if suffix == ".xml":
            root = fromstring(content.lstrip())
            return read_cvat(file, root) if root.tag == "annotations" else [read_voc(file, root)]
        if not expected and _JSON_LINES.match(content):
            return []
        document = json.loads(content)
        if is_coco(document):
            return read_coco(file, document)
        if is_labelme(document):
            return [read_labelme(file, document)]
        return read_label_studio(file, document) if is_label_studio(document) else []
    except (ValueError, LookupError, TypeError, AttributeError, ParseError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else " ".join(str(error).split())
        way_out = (
            "save them again as UTF-8" if re.search("encoding|codec", cause) else "correct or save them again"
        )
        raise FileError(file, f"its labels cannot be read ({cause[:200].rstrip('.')}); {way_out}") from error
