"""What training says about blemishes."""

from typing import Any

import numpy as np

from edge.fruit import PICTURE_MARGIN, reframed
from edge.model.blemishes import blemish_outlines
from edge.model.card import Card
from edge.model.overlay import with_outlines
from edge.vision.crop import resize
from edge.vision.photos import read_photo
from export.blemishes.teaching import Blemishes, Tested
from export.reports.html import picture_uri
from export.reports.wording import span
from export.scores import Scores
from export.training.cutting import main_fruit

SHOWN, PICTURE_PX = 12, 360


def blemish_findings(scores: Scores) -> list[str]:
    sound = (
        f"Blemishes: {scores['flagged']:.1%} of {scores['sound']} sound photos were flagged when held out "
        f"({span(scores['flagged_interval'])})."
    )
    if not scores["damaged"]:
        return [sound, "To learn how much damage it catches, add a folder of such photos called blemished."]
    return [
        sound,
        f"It caught {scores['caught']:.1%} of {scores['damaged']} damaged ones. "
        f"The area under the ROC curve is {scores['roc_auc']:.3f}.",
    ]


def blemish_section(blemishes: Blemishes, card: Card) -> dict[str, Any]:
    def figures(photos: list[Tested]) -> list[dict[str, object]]:
        spread = np.unique(np.linspace(0, len(photos) - 1, min(SHOWN, len(photos))).astype(int))
        return [_figure(photos[index], card) for index in spread]

    worst_first = sorted(blemishes.tested, key=lambda each: -each.score)
    return {
        "findings": blemish_findings(blemishes.scores),
        "caught": figures([each for each in worst_first if each.damaged and each.score > 1]),
        "missed": figures([each for each in worst_first if each.damaged and each.score <= 1]),
        "sound": figures([each for each in worst_first if not each.damaged][:SHOWN]),
    }


def _figure(tested: Tested, card: Card) -> dict[str, object]:
    assert card.crop is not None
    photo = read_photo(tested.sample.photo or "")
    find = main_fruit(photo, card.crop, tested.sample.find)
    frame = find.box.around(PICTURE_MARGIN, photo.rgb.shape)
    outlines = reframed(blemish_outlines(tested.damage, find, card.crop), find.box, frame)
    scale = PICTURE_PX / max(frame.width, frame.height)
    rgb = resize(frame.of(photo.rgb), max(1, round(frame.width * scale)), max(1, round(frame.height * scale)))
    return {
        "picture": picture_uri(with_outlines(rgb, outlines), PICTURE_PX),
        "file": tested.sample.name,
        "lines": [f"blemish {tested.score:.2f}", f"{tested.share:.1%} of the skin"],
    }
