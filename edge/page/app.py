"""The web application: its guards, its errors and its routes."""

import sqlite3
from pathlib import Path

from flask import Flask, Response, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException

from edge.errors import FileError, RipelineError
from edge.lots.book import NotFoundError, OutOfTurnError, explained
from edge.page import live_api, lots_api, screens
from edge.page.access import NEEDS_PIN, Access
from edge.page.context import Context, page
from edge.page.guards import guard
from edge.page.link import Setup, StationLink
from edge.page.rendering import equip
from edge.page.wording import Wording

MAX_FORM_BYTES = 64_000
WITHOUT_PIN = ("static", "screens.home", "screens.sign_in", "screens.sign_out")

_STATUSES = {NotFoundError: 404, OutOfTurnError: 409}


def create_app(setup: Setup, station: StationLink) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_FORM_BYTES
    app.json.sort_keys = False  # type: ignore[attr-defined]  # classes keep the model's order
    context = app.extensions["ripeline"] = Context(
        setup, station, Access(setup.records), Wording(setup.wording)
    )
    equip(app.jinja_env, context.wording, setup)
    app.register_blueprint(screens.routes)
    for api in (live_api, lots_api):
        app.register_blueprint(api.routes, url_prefix="/api")
    guard(app)
    app.before_request(_require_pin)
    for kind in (HTTPException, RipelineError, sqlite3.DatabaseError, OverflowError):
        app.register_error_handler(kind, _explain)
    return app


def _require_pin() -> None:
    if request.endpoint not in WITHOUT_PIN:
        page.access.require()


def _explain(error: Exception) -> Response:
    headers = []
    if isinstance(error, sqlite3.DatabaseError):
        error = explained(page.setup.records, error)
    if isinstance(error, HTTPException):
        status, english = error.code or 500, error.description or error.name
        headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
    elif isinstance(error, FileError):  # its folder would mean nothing to an operator
        path = Path(error.path)
        status, english = 503, f"{path.name}: {error.cause}" if path.is_file() else error.cause
    elif isinstance(error, RipelineError):
        status, english = _STATUSES.get(type(error), 400), str(error)
    else:  # SQLite's integers have 64 bits
        status, english = 400, "that number is too large"
    if status == 401:
        headers.append(("WWW-Authenticate", "Bearer"))

    words = page.wording.message(english)
    if request.path.startswith("/api/"):
        return make_response(jsonify(error=words), status, headers)
    template = "sign_in.html" if status in (401, 429) else "problem.html"
    return make_response(render_template(template, problem=english != NEEDS_PIN and words), status, headers)
