"""The JSON interface to the running station: its counts, its picture, and grading in the hand."""

import io
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory

from flask import Blueprint, request

from edge.errors import RipelineError
from edge.lots import grades
from edge.lots.book import OutOfTurnError
from edge.lots.lot import open_lot
from edge.lots.notices import notices
from edge.lots.tally import Stretch, count
from edge.page.bodies import Json, body, fruits_json
from edge.page.context import page
from edge.page.link import MAX_UPLOAD_BYTES, NO_SHOT, GradeOrder, Picture
from edge.page.rendering import data_url
from edge.page.repeats import KEY_HEADER, PHONE_HEADER, header, once

BELIEVABLE_S = (1_735_689_600, 4_102_444_800)  # 2025 to 2100
LOT_HAS_CHANGED = "the lot was closed or started on another phone; check the lot, and try again"

routes = Blueprint("live_api", __name__)


@routes.get("/status")
def status() -> Json:
    """With the `key` of a request to grade, `graded` says what became of that."""
    book, view = page.book, page.station.view()
    graded = _graded(request.args.get("key"))  # read first, so that the rest is at least as new
    lot, model = open_lot(book), book.model()
    stretch = lot.stretch if lot else Stretch.this_run(book)
    tally = count(book, stretch)
    last_press = grades.last_press(book, stretch.after, header(PHONE_HEADER)) if page.setup.handheld else []
    return {
        "fault": view.fault and page.wording.message(view.fault),
        "notices": [
            {"id": each.id, "words": page.wording.message(each.words), "detail": each.detail}
            for each in notices(book)
        ],
        "speed_mm_s": view.speed_mm_s,
        "time": page.station.now().seconds,
        "clock_set": view.now.clock_set,
        "model": model.id,
        "lot": lot and {**lot.as_json(), "least_sample": lot.verdict(book, tally).least_sample},
        "fruit": tally.fruit,
        "classes": tally.classes(model.grades),
        "ungraded": tally.ungraded(),
        "grades": list(tally.grades(model.grades).items()),
        **tally.shut_out(),
        "last_press": fruits_json(last_press),
        "graded": graded and fruits_json(graded),
    }


@routes.get("/picture")
def picture() -> Json:
    """A caller that passes back the `id` it has gets an image only when there is a new one.

    One that names a `shot` gets the camera's live view, or else that press's picture, and never another's.
    """
    shown, shot, have = page.station.picture(), request.args.get("shot", type=int), request.args.get("have")
    if shot is not None and (shown is None or shown.shot is not None):
        if have == f"shot-{shot}":
            return {"id": have}
        shown = None if shot == NO_SHOT else page.station.order("shot", shot) or _from_the_crop(shot)
    if shown is None:
        return {"id": None}
    name = f"shot-{shown.shot}" if shown.shot else str(shown.seen)
    return {"id": name} if have == name else {"id": name, "image": data_url(shown.jpeg), "boxes": shown.boxes}


def _from_the_crop(shot: int) -> Picture | None:
    """The station keeps only its latest pictures whole."""
    jpeg = page.book.photo(shot) if len(grades.grades_of_shot(page.book, shot)) == 1 else None
    return Picture(jpeg, [], 0, shot) if jpeg else None


@routes.post("/grade")
def grade() -> Json:
    """The body is a photo, bare or as a form's file. With none, the station's camera takes one."""
    if not page.setup.handheld:
        raise OutOfTurnError("a belt station grades only what its belt brings")
    key = header(KEY_HEADER) or token_hex(16)
    # While the book is held no lot can start or close, so the fruit lands in the lot that was checked.
    with _upload() as upload, page.book.writing():
        if _graded(key) is None:
            lot = open_lot(page.book)
            if request.args.get("lot") not in (None, str(lot.id) if lot else "none"):
                raise OutOfTurnError(LOT_HAS_CHANGED)
            page.station.order("grade", GradeOrder(upload, key, header(PHONE_HEADER)))
    return {"fruits": fruits_json(_graded(key) or [])}


def _graded(key: str | None) -> list[grades.Grade] | None:
    """None if the station has not acted on that request."""
    ticket = page.book.sql("SELECT shot FROM ticket WHERE key = ?", [key]).fetchone()
    return None if ticket is None else grades.grades_of_shot(page.book, ticket["shot"])


@contextmanager
def _upload() -> Iterator[Path | None]:
    request.max_content_length = MAX_UPLOAD_BYTES
    if request.is_json or not (request.content_length or request.content_type):
        if not page.setup.has_camera:
            raise RipelineError("this station has no camera; send it a photo")
        yield None
        return
    is_form = request.mimetype == "multipart/form-data"
    photo = next(iter(request.files.values()), io.BytesIO()) if is_form else request.stream
    with TemporaryDirectory() as folder:
        with (path := Path(folder) / "photo").open("wb") as file:
            shutil.copyfileobj(photo, file)
        if not path.stat().st_size:
            raise RipelineError("the photo is empty; take it again")
        yield path


@routes.post("/undo")
@once
def undo() -> Json:
    """Of the `fruits` that the body names, or else of the last press."""
    if (fruits := _named_fruits()) is None:
        return {"fruits": fruits_json(grades.undo_last(page.book, page.station.now(), header(PHONE_HEADER)))}
    return {"fruits": fruits_json(grades.set_undone(page.book, fruits, True, page.station.now()))}


@routes.post("/redo")
@once
def redo() -> Json:
    if (fruits := _named_fruits()) is None:
        raise RipelineError('send {"fruits": the numbers of those to count again}')
    return {"fruits": fruits_json(grades.set_undone(page.book, fruits, False, page.station.now()))}


def _named_fruits() -> list[int] | None:
    fruits = body().get("fruits") if request.content_length else None
    if not (fruits is None or (isinstance(fruits, list) and all(type(each) is int for each in fruits))):
        raise RipelineError("fruits is a list of numbers")
    return fruits


@routes.post("/time")
def offer_time() -> Json:
    seconds = body().get("unix_seconds")
    if not (isinstance(seconds, int | float) and BELIEVABLE_S[0] < seconds < BELIEVABLE_S[1]):
        raise RipelineError("that date cannot be right; check the phone's clock")
    if page.station.now().clock_set:
        raise OutOfTurnError("the station's clock is set already")
    page.station.offer_time(seconds)
    return {"time": page.station.now().seconds, "clock_set": page.station.now().clock_set}
