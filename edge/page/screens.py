"""The screens that a person sees."""

import re
from datetime import datetime

from flask import Blueprint, Response, make_response, redirect, render_template, request

from edge.errors import RipelineError
from edge.lots.added_classes import added_classes
from edge.lots.grades import find_grade
from edge.lots.harvest import ripeness_by_block
from edge.lots.lot import find_lot, list_lots, open_lot
from edge.lots.notices import notices
from edge.lots.review import Bookmark, to_review
from edge.lots.tally import EVERYTHING, count
from edge.page.context import page
from edge.page.rendering import Palette, as_download, report_parts

LOTS_A_SCREEN = 30
FRUIT_A_SCREEN = 24
SUGGESTED = 30
DAYS_OF_EACH_BLOCK = 5
DAYS_OF_ONE_BLOCK = 30

routes = Blueprint("screens", __name__)


@routes.context_processor
def _about_the_records() -> dict[str, object]:
    """Called only by screens that are past the sign-in."""
    return {"records": lambda: (page.book.identity, notices(page.book))}


@routes.get("/")
def home() -> str:
    if not page.access.signed_in():
        return render_template("sign_in.html")
    model = page.book.model()
    query = "SELECT {0} FROM lot WHERE {0} != '' GROUP BY {0} ORDER BY max(id) DESC LIMIT ?"
    used = {
        name: [row[0] for row in page.book.sql(query.format(name), [SUGGESTED])]
        for name in ("supplier", "block")
    }
    return render_template(
        "live.html", lot=open_lot(page.book), model=model, palette=Palette(model), used=used
    )


@routes.post("/")
def sign_in() -> Response:
    page.access.check(request.form.get("pin", ""))
    wanted = request.form.get("next", "")
    response = make_response(redirect(wanted if re.fullmatch(r"/\w[!-~]*", wanted) else "/", 303))
    page.access.sign_in(response)
    return response


@routes.post("/sign-out")
def sign_out() -> Response:
    response = make_response(redirect("/", 303))
    page.access.sign_out(response)
    return response


@routes.get("/teach")
def teach() -> str:
    """Of the open lot, unless another is named, or all the fruit, or one."""
    book, model, shown = page.book, page.book.model(), request.args.get("show")
    number, typed = request.args.get("lot", type=int), request.args.get("fruit", "").strip().removeprefix("#")
    lot = find_lot(book, number) if number else None if shown or typed else open_lot(book)
    place = request.args.getlist("after", type=int)
    if not typed:
        start = Bookmark(*place) if len(place) == len(Bookmark._fields) else None
        grades, more = to_review(
            book, lot.stretch if lot else EVERYTHING, FRUIT_A_SCREEN, start, shown == "changed"
        )
    elif typed.isdecimal():
        grades, more = [find_grade(book, int(typed[:20]))], None
    else:
        raise RipelineError("a fruit's number is made of digits")
    lots = {number: find_lot(book, number) for number in {grade.lot for grade in grades} if number}

    def time_of(seconds: float, number: int | None) -> datetime:
        return datetime.fromtimestamp(seconds, lots[number].started.tzinfo if number else None)

    return render_template(
        "teach.html",
        lot=lot,
        cards=[(grade, lots.get(grade.lot or 0), time_of(grade.time, grade.lot)) for grade in grades],
        any_closed=any(each.closed for each in lots.values()),
        added=added_classes(book),
        shown=shown,
        typed=typed,
        more=more,
        taught=book.value("SELECT count(*) FROM amendment WHERE correction NOT NULL AND NOT undone"),
        model=model,
        palette=Palette(model),
    )


@routes.get("/lots")
def lots() -> str:
    """With `block`, exactly those that its screen has summed."""
    book, wanted, block = page.book, request.args.get("q", "").strip(), request.args.get("block", "")
    among = (
        [n for each in ripeness_by_block(book, DAYS_OF_ONE_BLOCK, block) for n in each.lots]
        if block
        else None
    )
    found = list_lots(book, LOTS_A_SCREEN + 1, request.args.get("before", type=int), wanted, among)
    tallies = [(lot, count(book, lot.stretch)) for lot in found[:LOTS_A_SCREEN]]
    return render_template(
        "lots.html",
        lots=[(lot, tally, lot.verdict(book, tally).result) for lot, tally in tallies],
        more=len(found) > LOTS_A_SCREEN,
        wanted=wanted,
        block=block,
        palette=Palette(book.model()),
    )


@routes.get("/lots/<int:number>")
def report(number: int) -> str:
    return render_template("lot.html", **report_parts(page.book, find_lot(page.book, number)))


@routes.get("/lots/<int:number>.html")
def report_file(number: int) -> Response:
    lot = find_lot(page.book, number)
    return as_download(
        render_template("printable.html", **report_parts(page.book, lot)).encode(), lot, "html"
    )


@routes.get("/blocks")
def blocks() -> str:
    only = request.args.get("block", "")
    found = ripeness_by_block(page.book, DAYS_OF_ONE_BLOCK if only else DAYS_OF_EACH_BLOCK, only)
    return render_template("blocks.html", blocks=found, only=only, palette=Palette(page.book.model()))
