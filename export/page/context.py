"""What every request can reach."""

from typing import cast

from flask import current_app
from werkzeug.exceptions import NotFound
from werkzeug.local import LocalProxy

from export.piles.contents import PilePicture
from export.piles.sitting import Sitting

sitting = cast(Sitting, LocalProxy(lambda: current_app.extensions["ripeline"]))


def picture_numbered(number: int) -> PilePicture:
    """The page names pictures by number, and never by a path."""
    if picture := sitting.pile.pictures.get(number):
        return picture
    raise NotFound("there is no such picture")
