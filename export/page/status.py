"""What the page shows around every screen."""

import time
from collections import Counter

from edge.page.bodies import Json
from edge.page.rendering import class_colours
from export.page.context import sitting
from export.piles.decisions import LEFT_OUT

FRUIT_TO_BEGIN, PICTURES_TO_BEGIN = 48, 24
PATIENCE_S = 3  # where photos are slow to decode, a screen then makes do with fewer
NOTICES = 20


def status() -> Json:
    pile, chores = sitting.pile, (sitting.searching, sitting.reading, sitting.filing)
    reading, searching = sitting.reading.busy, sitting.searching.busy  # before the counts that they change
    with pile.lock:
        counts, classes, decisions = Counter(pile.labels()), pile.classes(), pile.decisions
        stages = sum(name in decisions.order for name in classes)
        colours = class_colours(stages, ordered=True) + class_colours(len(classes) - stages, ordered=False)
        return {
            "identity": pile.store.identity,
            "pile": sitting.pile.source.given.resolve().name,
            "queue": bool(sitting.queue),
            "first_screen": _first_screen(reading),
            "fruit": counts.total(),
            "unlabelled": counts[None],
            "left_out": counts[LEFT_OUT],
            "classes": [
                {"name": name, "count": counts[name], "colour": colour}
                for name, colour in zip(classes, colours, strict=True)
            ],
            "pictures": len(pile.pictures),
            "checked": len(decisions.checked),
            "undo": pile.done[-1].words if pile.done else None,
            "redo": pile.undone[0].words if pile.undone else None,
            "reading": reading,
            "searching": searching,
            "step": next((step._asdict() for chore in chores if (step := chore.step)), None),
            "training": sitting.training.state,
            "notices": pile.notices[-NOTICES:],
            "more_notices": max(0, len(pile.notices) - NOTICES),
        }


def _first_screen(reading: bool) -> str | None:
    """None until enough has been read to make one."""
    pile, waited = sitting.pile, time.monotonic() - sitting.reading.woken_at > PATIENCE_S
    fruit = len(pile.census.albums)
    if sitting.queue or not (fruit or any(each.plain for each in pile.pictures.values())):
        return None if reading and len(pile.pictures) < PICTURES_TO_BEGIN else "find"
    if reading and fruit < (1 if waited else FRUIT_TO_BEGIN):
        return None
    return "proposals" if len(pile.classes()) > 1 else "groups" if fruit else "find"
