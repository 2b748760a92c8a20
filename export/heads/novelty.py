"""How unlike anything taught a fruit is. Above 1, it is unknown.

Colour and form are judged apart, each by the distance to the nearest of some training rows, and the
stranger of the two decides: a blue ball has an apple's form, and a heap of red cloth has its colour.
"""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.cluster import kmeans_plusplus

from export.features.learnt import PARTS
from export.graphs.ops import Var, floats, ints, op, total
from export.heads.examples import Examples
from export.heads.learner import in_batches
from export.heads.scaling import SENSORS, Block, Scaling

UNKNOWN_FROM = 1.0
PROTOTYPES = 160
PROTOTYPES_PER_CLASS = 4
MOST_CANDIDATES = 4000
MOST_HELD_OUT = 2000
KNOWN_SHARE = 0.99


@dataclass(frozen=True)
class Allowance:
    """How far a known fruit may lie from the prototypes."""

    margin: float  # times what held-out fruit reach
    least: float = 0.0  # photos taken in one sitting vary less than the same fruit does at a station


# Directions are compared where their angle has a meaning of its own. The least distances are about the
# largest at which other crops still came out unknown.
COLOUR = Allowance(margin=1.1, least=0.72)
FORM = Allowance(margin=1.05, least=0.6)
OTHER = Allowance(margin=1.25)
OTHER_BESIDE_COLOUR = Allowance(margin=2.0, least=2.0)


@dataclass(frozen=True)
class Sense:
    """One way of comparing fruit."""

    columns: np.ndarray
    scaling: Scaling | None  # None: rows are compared by direction
    prototypes: np.ndarray
    owners: np.ndarray  # the group that each came from
    reach: float = 1.0

    @classmethod
    def fit(
        cls, examples: Examples, columns: np.ndarray, by_direction: bool, allowance: Allowance
    ) -> "Sense":
        rng = np.random.default_rng(0)
        samples, views, patches, _ = examples.features.shape
        drawn = rng.permutation(samples * views * patches)[:MOST_CANDIDATES]
        index = np.unravel_index(drawn, (samples, views, patches))
        rows = examples.features[index][:, columns]
        scaling = None if by_direction else Scaling.fit(rows, [Block("", slice(0, len(columns)))])
        sense = cls(columns, scaling, rows, examples.groups[index[0]])
        rows = sense._place(rows)
        chosen = _spread_out(rows, max(PROTOTYPES, PROTOTYPES_PER_CLASS * len(np.unique(examples.labels))))
        sense = replace(sense, prototypes=rows[chosen], owners=sense.owners[chosen])

        held = rng.permutation(samples)[:MOST_HELD_OUT]
        seen = np.concatenate([examples.features[held, :1], examples.degraded[held]], axis=1)
        reached = sense.held_out(seen, examples.groups[held])
        reached = reached[np.isfinite(reached)]
        usual = float(np.quantile(reached, KNOWN_SHARE)) if reached.size else 0.0
        return replace(sense, reach=max(usual * allowance.margin, allowance.least, 0.05))

    def score(self, features: np.ndarray) -> np.ndarray:
        return self._distances(features).min(axis=-1).mean(axis=-1) / self.reach

    def held_out(self, views: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """As `score` for samples x views, with each fruit held out by ignoring its own group's prototypes."""
        own = (groups[:, None] == self.owners)[:, None, None]
        return np.where(own, np.inf, self._distances(views)).min(axis=-1).mean(axis=-1) / self.reach

    def graph(self, features: Var) -> Var:
        rows = op.gather(features, ints(self.columns), axis=1)
        if self.scaling is None:
            rows = op.div(rows, op.add(op.reduce_l2(rows, axes=[1]), floats(1e-9)))
        else:
            rows = op.div(self.scaling.graph(rows), floats(np.sqrt(len(self.columns))))
        offsets = op.gemm(rows, floats(-2 * self.prototypes.T), floats((self.prototypes**2).sum(axis=1)))
        squared = op.add(op.reduce_min(offsets, axes=[1], keepdims=0), total(op.mul(rows, rows), [1]))
        distance = op.sqrt(op.max([squared, floats(_NEAREST**2)]))
        return op.div(op.reduce_mean(distance, keepdims=0), floats(self.reach))

    def _place(self, rows: np.ndarray) -> np.ndarray:
        if self.scaling is None:
            return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9)
        return self.scaling.apply(rows) / np.float32(np.sqrt(len(self.columns)))

    def _distances(self, features: np.ndarray) -> np.ndarray:
        rows = self._place(features[..., self.columns])
        products = np.tensordot(rows, self.prototypes.T, axes=1)
        squared = (rows**2).sum(axis=-1, keepdims=True) - 2 * products + (self.prototypes**2).sum(axis=1)
        return np.sqrt(np.maximum(squared, _NEAREST**2))


_NEAREST = 0.02  # closer than this, a distance is mostly rounding


@dataclass(frozen=True)
class Novelty:
    senses: list[Sense]

    @classmethod
    def fit(cls, examples: Examples) -> "Novelty":
        names = [(block.name, name) for block in examples.blocks for name in block.names]
        colour = np.flatnonzero([block == "palette" for block, _ in names])
        form = np.flatnonzero([name.startswith(PARTS) for _, name in names])
        readings = np.flatnonzero([block == SENSORS for block, _ in names])
        other = np.flatnonzero([block not in ("palette", "mobilenet", SENSORS) for block, _ in names])
        ways = [
            (colour, True, COLOUR),
            (form, True, FORM),
            (readings, False, OTHER),
            (other, False, OTHER_BESIDE_COLOUR if colour.size else OTHER),
        ]
        return cls([Sense.fit(examples, *way) for way in ways if way[0].size])

    def score(self, features: np.ndarray) -> np.ndarray:
        """From ... x patches x features to one number for each."""
        return np.maximum.reduce([sense.score(features) for sense in self.senses])

    def held_out(self, examples: Examples) -> np.ndarray:
        """What each training sample would score if it were new."""

        def scores(some: np.ndarray) -> np.ndarray:
            views, groups = examples.features[some, :1], examples.groups[some]
            return np.maximum.reduce([sense.held_out(views, groups)[:, 0] for sense in self.senses])

        return in_batches(scores, np.arange(len(examples.groups)))

    def graph(self, features: Var) -> Var:
        return op.max([sense.graph(features) for sense in self.senses])


def _spread_out(rows: np.ndarray, count: int) -> np.ndarray:
    """Indices of rows that cover the rest: the further from those before, the likelier a row is drawn."""
    return kmeans_plusplus(rows, min(count, len(rows)), n_local_trials=2, random_state=0)[1]
