"""What a person can do. Each answer is the new status, and comes once the action is on the disk."""

from typing import Annotated, TypeVar

import numpy as np
from flask import Blueprint, request
from pydantic import BaseModel, Field

from edge.errors import RipelineError
from edge.page.bodies import Json
from export.page.context import picture_numbered, sitting
from export.page.status import status
from export.piles import editing
from export.piles.contents import box_points
from export.piles.decisions import Action

LEAST_BOX_PX = 4

Share = Annotated[float, Field(ge=0, le=1)]
Body = TypeVar("Body", bound=BaseModel)

routes = Blueprint("actions_api", __name__)


class Labels(BaseModel, extra="forbid"):
    labels: Annotated[dict[int, str | None], Field(min_length=1)]
    order: list[str] | None = None


class Renaming(BaseModel, extra="forbid"):
    old: str
    new: str


class Removal(BaseModel, extra="forbid"):
    fruit: Annotated[list[int], Field(min_length=1)]


class Tap(BaseModel, extra="forbid"):
    at: tuple[Share, Share]
    to: tuple[Share, Share] | None = None  # the far corner, if it was dragged
    label: str | None = None


def _sent(kind: type[Body]) -> Body:
    return kind.model_validate_json(request.get_data())


@routes.post("/labels")
def label() -> Json:
    sent = _sent(Labels)
    editing.label(sitting.pile, sent.labels, sent.order)
    return status() | {"labels": _labels_of(sitting.pile.done[-1])}


@routes.post("/rename")
def rename() -> Json:
    sent = _sent(Renaming)
    editing.rename(sitting.pile, sent.old, sent.new)
    return status()


@routes.post("/remove")
def remove() -> Json:
    editing.remove_fruit(sitting.pile, _sent(Removal).fruit)
    return status()


@routes.post("/pictures/<int:number>/outlines")
def add_outline(number: int) -> Json:
    picture, tap = picture_numbered(number), _sent(Tap)
    if tap.to is None:
        sitting.tap(picture, np.array(tap.at), tap.label)
    else:
        low, high = np.sort([tap.at, tap.to], axis=0)
        if min((high - low) * picture.size_wh) < LEAST_BOX_PX:
            raise RipelineError("that box is too thin to hold a fruit; drag from one corner to the other")
        editing.add_outline(sitting.pile, picture, box_points(*low, *high), tap.label)
    return status()


@routes.delete("/pictures/<int:number>/outlines/<int:view>")
def remove_outline(number: int, view: int) -> Json:
    editing.remove_outline(sitting.pile, picture_numbered(number), view)
    return status()


@routes.post("/pictures/<int:number>/check")
def check(number: int) -> Json:
    editing.check_picture(sitting.pile, picture_numbered(number), needs_classes=bool(sitting.queue))
    return status()


@routes.post("/taps")
def start_with_taps() -> Json:
    sitting.start_with_taps()
    return status()


@routes.post("/search")
def find_the_rest() -> Json:
    sitting.find_the_rest()
    return status()


@routes.post("/undo")
def undo() -> Json:
    return _after_step(sitting.pile.undo())


@routes.post("/redo")
def redo() -> Json:
    action = sitting.pile.redo()
    sitting.searching.wake()
    return _after_step(action)


def _after_step(action: Action) -> Json:
    only_labels = not (action.outlines or action.checked or action.order)
    return status() | {"labels": _labels_of(action) if only_labels else {}, "picture": _picture_of(action)}


def _labels_of(action: Action) -> dict[int, str | None]:
    """As they now stand, for the views that it touched."""
    with sitting.pile.lock:
        return {view: sitting.pile.decisions.labels.get(view) for view in action.labels}


def _picture_of(action: Action) -> int | None:
    return action.checked or sitting.pile.picture_of.get(min([*action.outlines, *action.labels], default=0))


@routes.post("/training")
def train() -> Json:
    sitting.train()
    return status()


@routes.delete("/training")
def stop_training() -> Json:
    sitting.training.stop()
    return status()


@routes.delete("/notices")
def dismiss() -> Json:
    sitting.pile.dismiss_notices()
    return status()
