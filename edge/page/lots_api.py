"""The JSON interface to lots and their fruit."""

import io

from flask import Blueprint, Response, request

from edge.errors import RipelineError
from edge.lots import grades
from edge.lots.book import NotFoundError
from edge.lots.lot import close_lot, edit_lot, find_lot, list_lots, start_lot
from edge.lots.notices import dismiss
from edge.lots.report import lot_report, write_csv
from edge.lots.review import to_review
from edge.lots.tally import EVERYTHING
from edge.page.bodies import Json, body, fruits_json
from edge.page.context import page
from edge.page.rendering import as_download
from edge.page.repeats import once

LISTED = 100
FURTHEST_ZONE_MIN = 14 * 60

routes = Blueprint("lots_api", __name__)


@routes.get("/fruit")
def recent() -> Json:
    return {"fruits": fruits_json(to_review(page.book, EVERYTHING, LISTED)[0])}


@routes.patch("/fruit/<int:fruit>")
@once
def amend(fruit: int) -> Json:
    """A program that names a fruit means it. The page says whether it showed that fruit's lot as closed."""
    now = page.station.now()
    match {"after_closing": True} | body():
        case {"correction": str() | None as label, "after_closing": bool(meant), **rest} if not rest:
            return fruits_json([grades.correct(page.book, fruit, label, now, meant)])[0]
        case {"new_class": str(label), "after_closing": bool(meant), **rest} if not rest:
            return fruits_json([grades.correct(page.book, fruit, label, now, meant, new=True)])[0]
        case {"undone": bool(undone), "after_closing": bool(meant), **rest} if not rest:
            return fruits_json(grades.set_undone(page.book, [fruit], undone, now, meant))[0]
    raise RipelineError(
        'send {"correction": a class or null}, {"new_class": a name}, or {"undone": true or false}'
    )


@routes.get("/fruit/<int:fruit>.jpg")
def photo(fruit: int) -> Response:
    if not (jpeg := page.book.photo(fruit)):
        raise NotFoundError("that fruit has no photo")
    return Response(jpeg, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=600"})


@routes.get("/lots")
def lots() -> Json:
    found = list_lots(page.book, LISTED, request.args.get("before", type=int), request.args.get("q", ""))
    return {"lots": [lot.as_json() for lot in found]}


@routes.post("/lots")
@once
def start() -> tuple[Json, int, dict[str, str]]:
    details = body()
    zone = details.pop("utc_offset_min", None)
    if zone is not None and not (isinstance(zone, int) and abs(zone) <= FURTHEST_ZONE_MIN):
        raise RipelineError("utc_offset_min is a whole number of minutes east of Greenwich")
    lot = start_lot(page.book, details, page.setup.rules, page.station.now(), zone)
    return lot.as_json(), 201, {"Location": f"/api/lots/{lot.id}"}


@routes.get("/lots/<int:number>")
def report(number: int) -> Json:
    return lot_report(page.book, find_lot(page.book, number)).as_json()


@routes.get("/lots/<int:number>.csv")
def report_csv(number: int) -> Response:
    lot, text = find_lot(page.book, number), io.StringIO()
    write_csv(lot_report(page.book, lot), text)
    return as_download(text.getvalue().encode("utf-8-sig"), lot, "csv")  # the mark tells Excel it is UTF-8


@routes.patch("/lots/<int:number>")
@once
def edit(number: int) -> Json:
    return edit_lot(page.book, number, body(), page.station.now()).as_json()


@routes.post("/lots/<int:number>/close")
@once
def close(number: int) -> Json:
    return lot_report(page.book, close_lot(page.book, page.station.now(), number)).as_json()


@routes.delete("/notices/<int:number>")
def answer(number: int) -> Json:
    dismiss(page.book, number)
    return {}
