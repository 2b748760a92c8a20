"""From what a model saw in each view of a fruit to one grade."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from edge.fruit import Box, Fruit, Status
from edge.model.card import Card, Thresholds

DOUBT_IS_STRANGE = 0.4  # an unusual view of a taught fruit still fits one class; a stranger often fits none


@dataclass(frozen=True)
class View:
    """A model's outputs for one look at one fruit."""

    probabilities: np.ndarray | None = None
    novelty: np.ndarray | None = None
    embedding: np.ndarray | None = None
    value: np.ndarray | None = None
    advice: str | None = None  # why this look cannot be trusted


def view_of(outputs: Mapping[str, np.ndarray], advice: str | None = None) -> View:
    get = outputs.get
    return View(get("probabilities"), get("novelty"), get("embedding"), get("value"), advice)


def decide(views: Sequence[View], box: Box, card: Card, thresholds: Thresholds) -> Fruit:
    """Spoilt views count only when there are no others, and then the fruit is unsure at best."""
    views = [view for view in views if view.advice is None] or views
    advice = views[0].advice
    probabilities = _mean([view.probabilities for view in views])
    novelty = _mean([view.novelty for view in views])
    value = _mean([view.value for view in views])

    label, confidence, shares, ripeness = card.target or "", 1.0, {}, None
    if probabilities is not None:
        shares = dict(zip(card.classes, probabilities.tolist(), strict=True))
        label = card.classes[int(probabilities.argmax())]
        confidence = shares[label]
        if card.ordered:
            ripeness = float(probabilities @ (card.positions or np.linspace(0, 1, len(probabilities))))

    status: Status = "ok"
    strangeness = 0.0 if novelty is None else novelty.item() * (1 + DOUBT_IS_STRANGE * (1 - confidence))
    if thresholds.unknown is not None and not strangeness <= thresholds.unknown:
        status = "unknown"
    elif advice or not confidence >= thresholds.unsure:
        status = "unsure"
    return Fruit(
        label, confidence, status, box, shares, advice, ripeness, None if value is None else value.item()
    )


def _mean(outputs: list[np.ndarray | None]) -> np.ndarray | None:
    given = [output for output in outputs if output is not None]
    return np.add.reduce(given) / len(given) if given else None
