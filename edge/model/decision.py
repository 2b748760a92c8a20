"""From what a model saw in each view of a fruit to one grade."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from edge.fruit import BLEMISHED, Box, Fruit, Outlines, Status
from edge.measures import BLEMISH, BLEMISH_PERCENT, RIPENESS
from edge.model.card import Card, Thresholds

DOUBT_IS_STRANGE = 0.4  # an unusual view of a taught fruit still fits one class; a stranger often fits none
LEAST_PRESENCE = 0.5
LEAST_VOTE = 0.01  # neither the finder nor the grader can rule a class out alone
# A view clearly shows another class if it is sure of it, or gives it far more than the fruit's usual view
# does. A fruit that merely looks like two varieties looks so from every side.
CLEAR, STANDS_OUT, DEFECT_STANDS_OUT = 0.75, 1 / 3, 0.2
_AT_THEIR_WORST = BLEMISH, BLEMISH_PERCENT


@dataclass(frozen=True)
class View:
    """One look at one fruit."""

    outputs: Mapping[str, np.ndarray]  # the model's, by name
    advice: str | None = None  # why this look cannot be trusted
    presence: float = 1.0  # the finder's chance that it is a fruit at all
    colours: Mapping[str, float] = field(default_factory=dict)  # percentages of its skin
    blemish_outlines: Outlines = ()  # across the fruit's box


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
    views = _trusted(views)
    advice, presence = views[0].advice, sum(view.presence for view in views) / len(views)
    agreed = {name: _over_views(name, views) for name in views[0].outputs}

    label, sureness, shares, rivals = card.target or "", 1.0, {}, tuple[str, ...]()
    if (probabilities := agreed.get("probabilities")) is not None:
        if defective := _showing_a_defect(views, card):
            probabilities = defective.outputs["probabilities"]
        elif len(views) > 1:
            rivals = _rivals(views, int(probabilities.argmax()), card)
        shares = dict(zip(card.classes, (presence * probabilities).tolist(), strict=True))
        label, sureness = card.classes[int(probabilities.argmax())], float(probabilities.max())
        if card.ordered:
            agreed[RIPENESS] = probabilities @ (card.positions or np.linspace(0, 1, len(probabilities)))

    novelty = agreed["novelty"].item() if "novelty" in agreed else 0
    status = status_of(sureness, novelty, bool(advice or rivals) or presence < LEAST_PRESENCE, thresholds)
    measures = {name: agreed[name].item() for name in card.measures}
    measures |= {name: sum(view.colours[name] for view in views) / len(views) for name in views[0].colours}
    if not measures.get(BLEMISH, 0) <= thresholds.blemished:
        status = BLEMISHED
    outlines = _most_blemished(views).blemish_outlines if card.finds_blemishes else ()
    return Fruit(label, presence * sureness, status, box, shares, advice, measures, None, rivals, outlines)


def telling_view(views: Sequence[View], fruit: Fruit, card: Card) -> View | None:
    """The one that shows what is wrong with a fruit, if something is."""
    views = _trusted(views)
    if fruit.status == BLEMISHED:
        return _most_blemished(views)
    if fruit.rivals:
        return max(views, key=lambda view: view.outputs["probabilities"][card.classes.index(fruit.rivals[0])])
    return _showing_a_defect(views, card) or (_most_blemished(views) if fruit.blemish_outlines else None)


def _trusted(views: Sequence[View]) -> Sequence[View]:
    return [view for view in views if view.advice is None] or views


def _over_views(output: str, views: Sequence[View]) -> np.ndarray:
    """Damage is as bad as its worst side. All else is averaged."""
    values = [view.outputs[output] for view in views]
    if len(values) == 1:
        return values[0]
    return np.maximum.reduce(values) if output in _AT_THEIR_WORST else np.add.reduce(values) / len(values)


def _most_blemished(views: Sequence[View]) -> View:
    return max(views, key=lambda view: view.outputs[BLEMISH].item())


def _showing_a_defect(views: Sequence[View], card: Card) -> View | None:
    """The clearest of those whose best class is one."""
    if not card.defects:
        return None
    showing = (view for view in views if card.classes[view.outputs["probabilities"].argmax()] in card.defects)
    return max(showing, key=lambda view: view.outputs["probabilities"].max(), default=None)


def _rivals(views: Sequence[View], best: int, card: Card) -> tuple[str, ...]:
    """Along an order, a fruit that is partly at the next stage is only between the two."""
    apart = np.abs(np.arange(len(card.classes)) - best)
    others = apart > 0
    if card.ordered:
        stages = np.unique(card.positions or range(len(apart)), return_inverse=True)[1]
        others = (apart > 1) | (np.abs(stages - stages[best]) > 1)
    sightings = np.sort([view.outputs["probabilities"] * others for view in views], axis=0)
    gap = np.where([name in card.defects for name in card.classes], DEFECT_STANDS_OUT, STANDS_OUT)
    most, usual = sightings[-1], sightings[(len(views) - 1) // 2]
    return tuple(card.classes[index] for index in np.flatnonzero((most >= CLEAR) | (most - usual >= gap)))


def status_of(sureness: float, novelty: float, spoilt: bool, thresholds: Thresholds) -> Status:
    """Training scores held-out fruit by this too. The tests are written so that a NaN is never `ok`."""
    strangeness = novelty * (1 + DOUBT_IS_STRANGE * (1 - sureness))
    if thresholds.unknown is not None and not strangeness <= thresholds.unknown:
        return "unknown"
    return "unsure" if spoilt or not sureness >= thresholds.unsure else "ok"
