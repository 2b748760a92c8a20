"""From what a model saw in each view of a fruit to one grade."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from edge.fruit import Box, Fruit, Status
from edge.measures import RIPENESS
from edge.model.card import Card, Thresholds

DOUBT_IS_STRANGE = 0.4  # an unusual view of a taught fruit still fits one class; a stranger often fits none
LEAST_PRESENCE = 0.5
LEAST_VOTE = 0.01  # neither the finder nor the grader can rule a class out alone


@dataclass(frozen=True)
class View:
    """One look at one fruit."""

    outputs: Mapping[str, np.ndarray]  # the model's, by name
    advice: str | None = None  # why this look cannot be trusted
    presence: float = 1.0  # the finder's chance that it is a fruit at all


def with_votes(probabilities: np.ndarray, votes: np.ndarray, card: Card) -> np.ndarray:
    """A finder has a say among the classes that it learnt. Any taught since keep the grader's share."""
    theirs = [column for column, name in enumerate(card.finder_classes) if name in card.classes]
    ours, say = [card.classes.index(card.finder_classes[column]) for column in theirs], card.finder_say
    agreed = (probabilities[ours] + LEAST_VOTE) ** (1 - say) * (votes[theirs] + LEAST_VOTE) ** say
    shares = probabilities.copy()
    shares[ours] = agreed / agreed.sum() * probabilities[ours].sum()
    return shares


def decide(views: Sequence[View], box: Box, card: Card, thresholds: Thresholds) -> Fruit:
    """Spoilt views count only when there are no others, and then the fruit is unsure at best."""
    views = [view for view in views if view.advice is None] or views
    advice, presence = views[0].advice, sum(view.presence for view in views) / len(views)
    mean = {
        name: np.add.reduce([view.outputs[name] for view in views]) / len(views) for name in views[0].outputs
    }

    label, sureness, shares = card.target or "", 1.0, {}
    if (probabilities := mean.get("probabilities")) is not None:
        shares = dict(zip(card.classes, (presence * probabilities).tolist(), strict=True))
        label, sureness = card.classes[int(probabilities.argmax())], float(probabilities.max())
        if card.ordered:
            mean[RIPENESS] = probabilities @ (card.positions or np.linspace(0, 1, len(probabilities)))

    novelty = mean["novelty"].item() if "novelty" in mean else 0
    status = status_of(sureness, novelty, bool(advice) or presence < LEAST_PRESENCE, thresholds)
    measures = {name: mean[name].item() for name in card.measures}
    return Fruit(label, presence * sureness, status, box, shares, advice, measures)


def status_of(sureness: float, novelty: float, spoilt: bool, thresholds: Thresholds) -> Status:
    """Training scores held-out fruit by this too. The tests are written so that a NaN is never `ok`."""
    strangeness = novelty * (1 + DOUBT_IS_STRANGE * (1 - sureness))
    if thresholds.unknown is not None and not strangeness <= thresholds.unknown:
        return "unknown"
    return "unsure" if spoilt or not sureness >= thresholds.unsure else "ok"
