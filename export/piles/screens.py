"""What to put before a person next."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from export.piles import arranging, proposing
from export.piles.pile import Pile
from export.spreading import evenly

IN_A_GROUP, ALONG_COLOUR, MISTAKEN = 18, 48, 36
FEWEST_PROPOSED, MOST_PROPOSED = 12, 36
ONE_DOUBTFUL_IN = 12
COMPARED = 400  # fruit, to make the groups from


@dataclass(frozen=True)
class Proposed:
    row: int  # of the census
    name: str


class Screens:
    """The pile at one moment. It can be asked without holding up anything else."""

    def __init__(self, pile: Pile) -> None:
        with pile.lock:
            self.census, self.labels, self.classes = pile.census, pile.labels(), pile.classes()
            self._confirmed = set(pile.decisions.confirmed)
        self.unlabelled = np.flatnonzero([label is None for label in self.labels])
        self.labelled = np.flatnonzero([bool(label) for label in self.labels])

    @cached_property
    def _taught(self) -> tuple[np.ndarray, np.ndarray, int]:
        numbers: dict[str | None, int] = {name: number for number, name in enumerate(self.classes)}
        labels = np.array([numbers[self.labels[row]] for row in self.labelled], int)
        return self.census.places[self.labelled], labels, len(self.classes)

    def groups(self) -> list[list[int]]:
        rows = np.array(evenly(self.unlabelled.tolist(), COMPARED), int)
        return [rows[each[:IN_A_GROUP]].tolist() for each in arranging.look_alikes(self.census.places[rows])]

    def along_colour(self) -> list[int]:
        if not len(rows := self.unlabelled):
            return []
        return evenly(rows[arranging.along_colour(self.census.colours[rows])].tolist(), ALONG_COLOUR)

    def proposals(self) -> list[Proposed]:
        """For every fruit with no label, the most doubtful first."""
        if not len(self.labelled) or not len(rows := self.unlabelled):
            return []
        scores = proposing.Proposer.learn(*self._taught).scores(self.census.places[rows])
        ranked = proposing.most_doubtful_first(scores)
        best = zip(rows[ranked].tolist(), scores[ranked].argmax(axis=1).tolist(), strict=True)
        return [Proposed(row, self.classes[number]) for row, number in best]

    @property
    def screenful(self) -> int:
        """Few at first, while each answer still mends many of the proposals."""
        return min(max(len(self.labelled) // 2, FEWEST_PROPOSED), MOST_PROPOSED)

    def worth_asking(self) -> list[Proposed]:
        """The most doubtful few, and then an even spread of the others, in that same order.

        A grader that is taught only borderline fruit misplaces its classes, and sure ones cost no correction.
        """
        proposals, doubtful = self.proposals(), self.screenful // ONE_DOUBTFUL_IN
        return proposals[:doubtful] + evenly(proposals[doubtful:], self.screenful - doubtful)

    def mistaken(self) -> list[Proposed]:
        """Labels that have not had a second look, with the class that each fruit looks like."""
        if not len(self.labelled):
            return []
        places, numbers = proposing.look_mistaken(*self._taught)
        return [
            Proposed(row, self.classes[number])
            for row, number in zip(self.labelled[places].tolist(), numbers.tolist(), strict=True)
            if self._confirmed.isdisjoint(view.id for view in self.census.albums[row])
        ][:MISTAKEN]

    def gain_from_doubling(self) -> proposing.Gain | None:
        return proposing.gain_from_doubling(*self._taught)
