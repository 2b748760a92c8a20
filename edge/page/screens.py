"""The screens that a person sees."""

from flask import Blueprint, Response, make_response, redirect, render_template, request

from edge.lots.grades import recent_grades
from edge.lots.harvest import ripeness_by_block
from edge.lots.lot import find_lot, list_lots, open_lot
from edge.lots.tally import count
from edge.page.context import page
from edge.page.rendering import Palette, as_download, report_parts

LOTS_A_SCREEN = 30
FRUIT_A_SCREEN = 24
SUGGESTED = 30
DAYS_OF_EACH_BLOCK = 5
DAYS_OF_ONE_BLOCK = 30

routes = Blueprint("screens", __name__)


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
    response = make_response(redirect("/", 303))
    page.access.sign_in(response)
    return response


@routes.post("/sign-out")
def sign_out() -> Response:
    response = make_response(redirect("/", 303))
    page.access.sign_out(response)
    return response


@routes.get("/teach")
def teach() -> str:
    number, place = request.args.get("lot", type=int), request.args.getlist("after", type=int)
    lot, model = None if number is None else find_lot(page.book, number), page.book.model()
    following = (place[0], place[1]) if len(place) == 2 else None
    grades = recent_grades(page.book, FRUIT_A_SCREEN + 1, lot.stretch if lot else None, following)
    return render_template(
        "teach.html",
        lot=lot,
        grades=grades[:FRUIT_A_SCREEN],
        more=len(grades) > FRUIT_A_SCREEN,
        taught=page.book.value("SELECT count(*) FROM amendment WHERE correction NOT NULL AND NOT undone"),
        model=model,
        palette=Palette(model),
    )


@routes.get("/lots")
def lots() -> str:
    wanted = request.args.get("q", "").strip()
    found = list_lots(page.book, LOTS_A_SCREEN + 1, request.args.get("before", type=int), wanted)
    return render_template(
        "lots.html",
        lots=[(lot, count(page.book, lot.stretch)) for lot in found[:LOTS_A_SCREEN]],
        more=len(found) > LOTS_A_SCREEN,
        wanted=wanted,
        palette=Palette(page.book.model()),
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
