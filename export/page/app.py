"""The web application: its guards, its errors and its files."""

from pathlib import Path

from flask import Blueprint, Flask, Response, jsonify, make_response
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException

import edge.page
from edge.errors import RipelineError
from edge.page.guards import guard
from edge.settings import first_problem
from export.page import actions_api, screens_api
from export.piles.sitting import Sitting

HOST = "127.0.0.1"
MAX_BODY_BYTES = 1_000_000


def create_app(sitting: Sitting) -> Flask:
    app = Flask(__name__, static_folder=Path(edge.page.__file__).with_name("static"))
    # A site that points its own name at this machine would otherwise be of the same origin.
    app.config |= {"TRUSTED_HOSTS": [HOST, "localhost"], "MAX_CONTENT_LENGTH": MAX_BODY_BYTES}
    app.extensions["ripeline"] = sitting
    guard(app)
    own = Blueprint("own", __name__, static_folder="static", static_url_path="/label")
    own.add_url_rule("/", "home", lambda: own.send_static_file("index.html"))
    app.register_blueprint(own)
    for api in (screens_api, actions_api):
        app.register_blueprint(api.routes, url_prefix="/api")
    for kind in (HTTPException, RipelineError, ValidationError, OSError, OverflowError):
        app.register_error_handler(kind, _explain)
    return app


def _explain(error: Exception) -> Response:
    status, words = 400, str(error)
    if isinstance(error, HTTPException):
        status, words = error.code or 500, error.description or error.name
    elif isinstance(error, ValidationError):
        words = first_problem(error)
    elif isinstance(error, OSError):
        status = 503
    return make_response(jsonify(error=words), status)
