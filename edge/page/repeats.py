"""A request that is sent again, because its answer was lost, acts once."""

import hashlib
from collections.abc import Callable
from functools import wraps
from typing import Any

from flask import Response, make_response, request

from edge.errors import RipelineError
from edge.page.context import page

KEY_HEADER, PHONE_HEADER = "Idempotency-Key", "Ripeline-Phone"
LONGEST_NAME = 100
REPLIES_KEPT = 5000


def header(name: str) -> str | None:
    if len(text := request.headers.get(name, "")) > LONGEST_NAME:
        raise RipelineError(f"{name} has at most {LONGEST_NAME} characters")
    return text or None


def once(view: Callable[..., Any]) -> Callable[..., Response]:
    """The answer is saved in the same commit as the change. A refusal changes nothing, and is not saved."""

    @wraps(view)
    def remembering(**arguments: Any) -> Response:
        if (key := header(KEY_HEADER)) is None:
            return make_response(view(**arguments))
        book = page.book
        asked = hashlib.sha256(f"{request.method} {request.path} ".encode() + request.get_data()).hexdigest()
        with book.writing():
            if earlier := book.sql("SELECT request, body, status FROM reply WHERE key = ?", [key]).fetchone():
                if earlier["request"] != asked:
                    raise RipelineError(f"that {KEY_HEADER} was used for another request; give each its own")
                return Response(earlier["body"], earlier["status"], mimetype="application/json")
            reply = make_response(view(**arguments))
            values = key, asked, reply.status_code, reply.get_data(as_text=True)
            number = book.sql("INSERT INTO reply VALUES (NULL, ?, ?, ?, ?)", values).lastrowid
            book.sql("DELETE FROM reply WHERE id <= ? - ?", [number, REPLIES_KEPT])
        return reply

    return remembering
