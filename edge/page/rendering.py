"""What the templates draw with, and a lot's report as one file."""

import base64
import colorsys
import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from flask import Response, send_file
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from edge.fruit import BLEMISHED, class_grade
from edge.lots.book import Book, Model
from edge.lots.grades import find_grade
from edge.lots.lot import Lot
from edge.lots.report import lot_report
from edge.lots.rules import limits_in_words
from edge.lots.samples import samples
from edge.model.figures import figure
from edge.page.link import Setup
from edge.page.wording import Wording

_HERE = Path(__file__).parent
# Pale enough to carry black text in sunlight. Varieties get no green or red, which would read as ripeness.
_VARIETIES = ("#6db3f2", "#f2b544", "#d49be0", "#5fd0c5", "#c9a27e", "#f59fb5", "#a9a6f5", "#e3dc62")
_DOUBTS = {"unsure": "#ffffff", "unknown": "#c9c9c9", "missed": "#8f8f8f", "lost": "#444444"}
_BLEMISHED, _RING = "#e58ae5", "#ff3cff"
_OTHER = "#dcdcdc"  # a class of some earlier model


class Palette:
    """A colour for each grade."""

    def __init__(self, model: Model) -> None:
        self.classes, colours = model.classes, class_colours(len(model.classes), model.ordered)
        self.colours = _DOUBTS | {BLEMISHED: _BLEMISHED}
        self.colours |= dict(zip(map(class_grade, model.classes), colours, strict=True))

    def __call__(self, grade: str) -> str:
        return self.colours.get(grade, _OTHER)


def class_colours(count: int, ordered: bool) -> list[str]:
    """Ordered classes run from green through yellow to red."""
    return [
        _ripening(index / max(1, count - 1)) if ordered else _variety(index, count) for index in range(count)
    ]


def _ripening(stage: float) -> str:
    return _colour(100 - 92 * stage, 0.56 + 0.06 * stage, min(0.92, 0.5 + 0.8 * stage))


def _variety(index: int, count: int) -> str:
    """Too many for the chosen colours go round the wheel, pale and deep in turn."""
    if count <= len(_VARIETIES):
        return _VARIETIES[index]
    return _colour(360 * index / count, (0.58, 0.8)[index % 2], 0.75)


def _colour(hue_degrees: float, lightness: float, saturation: float) -> str:
    return (
        "#"
        + bytes(round(255 * x) for x in colorsys.hls_to_rgb(hue_degrees / 360, lightness, saturation)).hex()
    )


def data_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"


def rings_url(damage: Mapping[str, Any]) -> str:
    """A picture of a crop's outlines alone, to lay over it. The crop stays clean, for training."""
    width, height = damage["width"], damage["height"]
    path = "".join(f"M{' '.join(f'{x},{y}' for x, y in each)}Z" for each in damage["outlines"])
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}">'
        f'<path d="{path}" fill="none" stroke="{_RING}" stroke-width="{width / 60:.1f}"/></svg>'
    )
    return f"data:image/svg+xml,{quote(svg)}"


def equip(templates: Environment, wording: Wording, setup: Setup) -> None:
    templates.loader = FileSystemLoader([_HERE / "templates", _HERE / "static"])
    templates.undefined = StrictUndefined
    templates.trim_blocks = templates.lstrip_blocks = True
    templates.globals.update(t=wording, setup=setup)
    templates.filters.update(
        name=wording.name,
        class_grade=class_grade,
        data_url=data_url,
        rings_url=rings_url,
        limits_in_words=limits_in_words,
        percent=lambda share: f"{share:.1f}%",
        figure=lambda number: f"{number:.10g}",
        rounded=figure,
        day=lambda moment: moment.strftime(wording("page.date_format")),
        minute=lambda moment: moment.strftime(f"{wording('page.date_format')} %H:%M"),
    )


def report_parts(book: Book, lot: Lot) -> dict[str, object]:
    report = lot_report(book, lot)
    photos = samples(book, lot.id, lot.stretch)
    damage = {fruit: find_grade(book, fruit).blemish_outlines for each in photos.values() for fruit in each}
    return {
        "lot": lot,
        "report": report,
        "photos": photos,
        "damage": damage,
        "palette": Palette(report.models[-1].model),
    }


def printable_report(book: Book, lot: Lot, setup: Setup) -> str:
    """A page that needs no other file, made with no server running."""
    templates = Environment(autoescape=True)
    equip(templates, Wording(setup.wording), setup)
    return templates.get_template("printable.html").render(report_parts(book, lot))


def as_download(content: bytes, lot: Lot, suffix: str) -> Response:
    name = "-".join(["lot", str(lot.id), *re.findall(r"\w+", lot.name)])[:60]
    kind = {"csv": "text/csv", "html": "text/html"}[suffix]
    return send_file(io.BytesIO(content), kind, as_attachment=True, download_name=f"{name}.{suffix}")
