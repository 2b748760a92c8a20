"""What keeps other sites from reading or changing a page of ours."""

from flask import Flask, Response, request
from werkzeug.exceptions import Forbidden

CROSS_SITE = "requests from other sites are refused"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
        "frame-ancestors 'none'; form-action 'self'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guard(app: Flask) -> None:
    app.before_request(_refuse_cross_site)
    app.after_request(_add_headers)


def _refuse_cross_site() -> None:
    """Browsers name the origin of every request that could change something. Programs name none."""
    if request.method in ("GET", "HEAD"):
        return
    origin = request.headers.get("Origin")
    elsewhere = origin is not None and origin.partition("://")[2].lower() != request.host.lower()
    if elsewhere or request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
        raise Forbidden(CROSS_SITE)


def _add_headers(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response
