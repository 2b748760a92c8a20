"""What each screen shows. Nothing here changes anything."""

from collections.abc import Iterable

from flask import Blueprint, Response, request
from werkzeug.exceptions import NotFound

from edge.page.bodies import Json
from edge.vision.crop import thumbnail
from edge.vision.encoding import as_jpeg
from export.datasets.labelled import SCENES, is_outlined
from export.page.context import picture_numbered, sitting
from export.page.status import status
from export.piles.arranging import swatch
from export.piles.contents import PilePicture
from export.piles.decisions import LEFT_OUT
from export.piles.editing import LEAST_TAPS
from export.piles.measuring import SHOWN_QUALITY
from export.piles.screens import Proposed, Screens
from export.spreading import evenly

PICTURE_PX = 1600
LISTED, VIEWS_SHOWN = 36, 8
# A report holds its own pictures and styles, and no script.
REPORT_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'self'"

routes = Blueprint("screens_api", __name__)
routes.add_url_rule("/status", view_func=status)


def _fruit(screens: Screens, rows: Iterable[int]) -> list[Json]:
    tiles = []
    for row in rows:
        views = sorted(screens.census.shown[row], key=lambda view: view.picture)
        shown = views[len(views) // 2]
        tiles.append(
            {
                "id": shown.id,
                "views": [view.id for view in evenly(views, VIEWS_SHOWN)],
                "picture": shown.picture,
                "name": sitting.pile.pictures[shown.picture].name,
                "colour": swatch(screens.census.colours[row]),
                "label": screens.labels[row],
            }
        )
    return tiles


def _proposed(screens: Screens, proposals: list[Proposed]) -> list[Json]:
    tiles = _fruit(screens, (each.row for each in proposals))
    return [tile | {"proposed": each.name} for tile, each in zip(tiles, proposals, strict=True)]


@routes.get("/groups")
def groups() -> Json:
    screens = Screens(sitting.pile)
    rows = screens.groups()
    whole = sum(screens.census.shown[row][0].origin == "whole" for group in rows for row in group)
    return {"groups": [_fruit(screens, group) for group in rows], "whole": 2 * whole > sum(map(len, rows))}


@routes.get("/stages")
def stages() -> Json:
    screens = Screens(sitting.pile)
    return {"fruit": _fruit(screens, screens.along_colour()), "order": sitting.pile.decisions.order}


@routes.get("/proposals")
def proposals() -> Json:
    screens = Screens(sitting.pile)
    return {"fruit": _proposed(screens, screens.worth_asking())}


@routes.get("/labels")
def labels() -> Json:
    screens = Screens(sitting.pile)
    return {
        "mistaken": _proposed(screens, screens.mistaken()),
        "classes": [_labelled(screens, name, 0) for name in (*screens.classes, LEFT_OUT)],
    }


@routes.get("/labels/more")
def more_labels() -> Json:
    return _labelled(Screens(sitting.pile), request.args["name"], request.args.get("after", 0, int))


def _labelled(screens: Screens, name: str, after: int) -> Json:
    """`after` is the `last` of the answer before, and holds although fruit have been moved since."""
    firsts = [album[0].id for album in screens.census.albums]
    rows = [row for row, label in enumerate(screens.labels) if label == name and firsts[row] > after]
    listed = sorted(rows, key=firsts.__getitem__)[:LISTED]
    last = firsts[listed[-1]] if len(rows) > LISTED else None
    return {"name": name, "fruit": _fruit(screens, listed), "last": last}


@routes.get("/views/<int:number>.jpg")
def portrait(number: int) -> Response:
    if content := sitting.pile.store.portrait(number):
        return Response(content, mimetype="image/jpeg")
    raise NotFound("there is no such fruit")


@routes.get("/pictures")
def picture_at() -> Json:
    """By its `place`. Without one: a queue's next, or else the middle one, since a video may start empty."""
    with sitting.pile.lock:
        if not (pictures := sitting.pile.in_order()):
            raise NotFound("no picture has been read")
        unchecked = (n for n, each in enumerate(pictures) if each.id not in sitting.pile.decisions.checked)
        place = request.args.get("place", next(unchecked, 0) if sitting.queue else len(pictures) // 2, int)
        return outlined(pictures[min(max(place, 0), len(pictures) - 1)])


@routes.get("/pictures/<int:number>")
def picture(number: int) -> Json:
    return outlined(picture_numbered(number))


def outlined(picture: PilePicture) -> Json:
    pile = sitting.pile
    with pile.lock:
        census, labels = pile.census, pile.labels()
        return {
            "id": picture.id,
            "name": picture.name,
            "size": picture.size_wh,
            "place": pile.in_order().index(picture),
            "checked": picture.id in pile.decisions.checked,
            "plain": picture.plain and not pile.decisions.by_taps,
            "taps_wanted": max(0, LEAST_TAPS - len(pile.taps())),
            "searched": bool(pile.decisions.searches),
            "outlines": [
                {
                    "id": view.id,
                    "points": view.points.astype(float).round(4).tolist(),
                    "label": labels[census.rows[view.id]] if view.id in census.rows else None,
                    "suggested": view.suggested,
                }
                for view in census.outlines[picture.id]
                if view.origin != "whole"
            ],
        }


@routes.get("/pictures/<int:number>.jpg")
def pixels(number: int) -> Response:
    rgb = sitting.pile.source.pixels(picture_numbered(number))
    return Response(as_jpeg(thumbnail(rgb, PICTURE_PX), SHOWN_QUALITY), mimetype="image/jpeg")


@routes.get("/advice")
def advice() -> Json:
    screens = Screens(sitting.pile)
    gain = screens.gain_from_doubling()
    return {
        "gain": gain.share if gain and gain.is_clear else None,
        "enough": bool(gain and gain.is_spent),
        "finds": is_outlined(sitting.folder / SCENES),
        "mistaken": len(screens.mistaken()),
    }


@routes.get("/training")
def training() -> Json:
    run = sitting.training
    made = run.report.stat().st_mtime_ns if run.report.is_file() and run.model.is_file() else None
    return {"state": run.state, "lines": run.lines(), "model": str(run.model), "made": made and str(made)}


@routes.get("/report")
def report() -> Response:
    if not sitting.training.report.is_file():
        raise NotFound("nothing has been trained yet")
    headers = {"Content-Security-Policy": REPORT_POLICY}
    return Response(sitting.training.report.read_bytes(), mimetype="text/html", headers=headers)
