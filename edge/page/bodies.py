"""What goes in and out of the JSON interface."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from flask import request

from edge.errors import RipelineError
from edge.lots.grades import Grade
from edge.page.context import page

Json = dict[str, Any]


def body() -> Json:
    """A JSON object, whatever type it is sent as, or else a form."""
    try:
        sent = request.get_json(force=True, silent=True)
    except RecursionError:
        sent = None
    if isinstance(sent, dict):
        return sent
    if request.form and not request.get_data().lstrip().startswith((b"{", b"[")):
        return request.form.to_dict()
    raise RipelineError('send a JSON object, such as {"name": "Lorry 12"}')


def fruits_json(grades: Iterable[Grade]) -> list[Json]:
    return [
        asdict(grade) | {"advice": grade.advice and page.wording.message(grade.advice)} for grade in grades
    ]
