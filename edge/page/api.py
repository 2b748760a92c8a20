"""The JSON interface, which the page itself uses for every change."""

import io
import shutil
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask import Blueprint, Response, request

from edge.errors import RipelineError
from edge.lots import grades
from edge.lots.book import NotFoundError, OutOfTurnError
from edge.lots.lot import close_lot, edit_lot, find_lot, list_lots, open_lot, start_lot
from edge.lots.report import lot_report, write_csv
from edge.lots.tally import UNGRADED, count
from edge.page.context import page
from edge.page.link import MAX_UPLOAD_BYTES
from edge.page.rendering import as_download, data_url

LISTED = 100
BELIEVABLE_S = (1_735_689_600, 4_102_444_800)  # 2025 to 2100
FURTHEST_ZONE_MIN = 14 * 60

routes = Blueprint("api", __name__)

Json = dict[str, Any]


@routes.get("/status")
def status() -> Json:
    view, lot = page.station.view(), open_lot(page.book)
    stretch = lot.stretch if lot else page.this_run
    tally = count(page.book, stretch)
    last_press = grades.last_press(page.book, stretch.after) if page.setup.handheld else []
    return {
        "fault": view.fault and page.wording.message(view.fault),
        "speed_mm_s": view.speed_mm_s,
        "time": page.station.now().seconds,
        "clock_set": view.now.clock_set,
        "lot": lot and {**lot.as_json(), "least_sample": lot.verdict(tally).least_sample},
        "fruit": tally.fruit,
        "classes": dict.fromkeys(page.book.model().classes, 0) | tally.by("class"),
        "ungraded": dict.fromkeys(UNGRADED, 0) | tally.by("doubt"),
        "late": tally.counts["late"],
        "last_press": [_as_json(grade) for grade in last_press],
    }


@routes.get("/picture")
def picture() -> Json:
    """A caller that passes back the `id` it has gets an image only when there is a new one."""
    latest = page.station.picture()
    if latest is None or request.args.get("have") == str(latest.seen):
        return {"id": latest and str(latest.seen)}
    return {"id": str(latest.seen), "image": data_url(latest.jpeg), "boxes": latest.boxes}


@routes.post("/grade")
def grade() -> Json:
    """The body is a photo, bare or as a form's file. With none, the station's camera takes one."""
    if not page.setup.handheld:
        raise OutOfTurnError("a belt station grades only what its belt brings")
    request.max_content_length = MAX_UPLOAD_BYTES
    before = page.book.last_fruit()
    if request.content_length and not request.is_json:
        form = request.mimetype == "multipart/form-data"
        photo = next(iter(request.files.values()), io.BytesIO()) if form else request.stream
        with TemporaryDirectory() as folder:
            with (Path(folder) / "photo").open("wb") as file:
                shutil.copyfileobj(photo, file)
            page.station.order("grade", Path(file.name))
    elif page.setup.has_camera:
        page.station.order("grade")
    else:
        raise RipelineError("this station has no camera; send it a photo")
    return {"fruits": [_as_json(each) for each in grades.last_press(page.book, before)]}


@routes.post("/undo")
def undo() -> Json:
    return {"fruits": [_as_json(each) for each in grades.undo_last(page.book, page.station.now())]}


@routes.get("/fruit")
def recent() -> Json:
    return {"fruits": [_as_json(each) for each in grades.recent_grades(page.book, LISTED)]}


@routes.patch("/fruit/<int:fruit>")
def amend(fruit: int) -> Json:
    now = page.station.now()
    match _body():
        case {"correction": str() | None as label, **rest} if not rest:
            return _as_json(grades.correct(page.book, fruit, label, now))
        case {"undone": bool(undone), **rest} if not rest:
            return _as_json(grades.set_undone(page.book, fruit, undone, now))
    raise RipelineError('send {"correction": a class or null}, or {"undone": true or false}')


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
def start() -> tuple[Json, int, dict[str, str]]:
    details = _body()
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
def edit(number: int) -> Json:
    return edit_lot(page.book, number, _body(), page.station.now()).as_json()


@routes.post("/lots/<int:number>/close")
def close(number: int) -> Json:
    return lot_report(page.book, close_lot(page.book, page.station.now(), number)).as_json()


@routes.post("/time")
def offer_time() -> Json:
    seconds = _body().get("unix_seconds")
    if not (isinstance(seconds, int | float) and BELIEVABLE_S[0] < seconds < BELIEVABLE_S[1]):
        raise RipelineError("that date cannot be right; check the phone's clock")
    if page.station.now().clock_set:
        raise OutOfTurnError("the station's clock is set already")
    page.station.offer_time(seconds)
    return {"time": page.station.now().seconds, "clock_set": page.station.now().clock_set}


def _as_json(grade: grades.Grade) -> Json:
    return asdict(grade) | {"advice": grade.advice and page.wording.message(grade.advice)}


def _body() -> Json:
    """A JSON object, whatever type it is sent as, or else a form."""
    try:
        body = request.get_json(force=True, silent=True)
    except RecursionError:
        body = None
    if isinstance(body, dict):
        return body
    if request.form and not request.get_data().lstrip().startswith((b"{", b"[")):
        return request.form.to_dict()
    raise RipelineError('send a JSON object, such as {"name": "Lorry 12"}')
