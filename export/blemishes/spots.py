"""A small network that calls each cell of a crop background, sound skin or damage."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.neural_network import MLPClassifier

from edge.model.blemishes import DAMAGED_FROM
from export.blemishes.signs import Signs, enlarged
from export.graphs.ops import Var, floats, op, reshape, shape_of, to_float
from export.heads.learner import in_batches, quietly

BACKGROUND, SOUND, DAMAGED = range(3)
HIDDEN = 64, 16
ROUNDS = (3, 5e-3), (4, 2e-3), (3, 3e-4)  # epochs, and the learning rate
DECAY = 5e-4  # of the weights; without it, the network learns the drawings by heart
LEAST_STEPS = 100  # in an epoch
EASY_SHARE = 0.2
# Damage counts only near a core that is surely damaged. Reaches are in points of the map.
CORE_LOG_ODDS, CORE_REACH, SPOT_REACH = 1.5, 1, 4
LEAST_COVER = 0.4  # of a cell, by the mask
RIM_LOG_ODDS = 8


@dataclass(frozen=True)
class Cells:
    """Some cells of each of many views."""

    signs: np.ndarray
    kinds: np.ndarray
    near_damage: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Cells"]) -> "Cells":
        return cls(
            *(np.concatenate(each) for each in zip(*(vars(part).values() for part in parts), strict=True))
        )


@dataclass(frozen=True)
class Spots:
    weights: list[np.ndarray]  # of each layer, with the bias as its last row

    @classmethod
    def fit(cls, cells: Cells, among: np.ndarray) -> "Spots":
        """After the first round it dwells on the sound skin that it took for damage, such as calyxes."""
        rng, rows = np.random.default_rng(0), np.flatnonzero(among)
        some = cells.signs[rows[::7]].astype(np.float32)
        mean, spread = some.mean(axis=0), some.std(axis=0) + 0.01

        def standard(chosen: np.ndarray) -> np.ndarray:
            return (cells.signs[chosen] - mean) / spread

        network = MLPClassifier(HIDDEN, random_state=0, warm_start=True)
        alarm = np.zeros(len(rows))
        for number, (epochs, rate) in enumerate(ROUNDS):
            if number:
                alarm = in_batches(lambda chosen: network.predict_proba(standard(chosen))[:, -1], rows)
            chosen = rows[cells.near_damage[rows] | (rng.random(len(rows)) < EASY_SHARE + 4 * alarm)]
            batch = int(np.clip(len(chosen) // LEAST_STEPS, 32, 512))
            network.set_params(
                max_iter=epochs, learning_rate_init=rate, batch_size=batch, alpha=DECAY * batch
            )
            with quietly():
                network.fit(standard(chosen), cells.kinds[chosen])

        weights = [np.vstack(each) for each in zip(network.coefs_, network.intercepts_, strict=True)]
        weights[0][:-1] /= spread[:, None]
        weights[0][-1] -= mean @ weights[0][:-1]
        return cls(weights)

    def graph(self, signs: Signs) -> dict[str, Var]:
        """A `map` of the damage, its `share` of the skin, its `peak` log odds and mean chance (`haze`)."""
        size = shape_of(signs.cover)[2:]
        (log_odds, skin), cover = self._log_odds(signs), reshape(signs.cover, *size)
        log_odds, skin = (
            reshape(log_odds, *size),
            cover if skin is None else op.mul(reshape(skin, *size), cover),
        )
        chance = op.mul(op.sigmoid(log_odds), to_float(op.greater(cover, floats(LEAST_COVER))))
        # The rim of a mask is part background, and so never makes a core by itself.
        inside = op.add(log_odds, op.mul(op.sub(cover, floats(1)), floats(RIM_LOG_ODDS)))
        cores = _mean_around(inside, CORE_REACH)
        near_a_core = op.sign(_mean_around(to_float(op.greater(cores, floats(CORE_LOG_ODDS))), SPOT_REACH))
        damage, area = op.mul(chance, near_a_core), op.max([op.reduce_sum(skin, keepdims=0), floats(1)])

        def share(cells: Var) -> Var:
            return op.div(op.reduce_sum(op.mul(cells, cover), keepdims=0), area)

        return {
            "map": damage,
            "share": op.min([share(to_float(op.greater(damage, floats(DAMAGED_FROM)))), floats(1)]),
            "peak": op.reduce_max(cores, keepdims=0),
            "haze": share(chance),
        }

    def _log_odds(self, signs: Signs) -> tuple[Var, Var | None]:
        """Of damage, and then the chance of skin. Each layer is weighed while it is still small."""
        first, *rest = self.weights
        ends = np.cumsum([shape_of(layer)[1] for layer in signs.layers])
        *parts, bias = np.split(first, ends)
        maps = _weighed(signs.layers[0], parts[0], bias[0])
        for layer, part in zip(signs.layers[1:], parts[1:], strict=True):
            maps = op.add(_weighed(layer, part, 0 * bias[0]), enlarged(maps, layer))
        for weights in rest:
            maps = _weighed(op.relu(maps), weights[:-1], weights[-1])
        if shape_of(maps)[1] == 1:  # it met no background, which a mask had removed
            return enlarged(maps, signs.cover), None
        background, sound, damaged = op.split(enlarged(maps, signs.cover), outputs_count=3, axis=1)
        skin = op.sigmoid(op.sub(op.max([sound, damaged]), background))
        return op.sub(damaged, op.max([background, sound])), skin


def _weighed(maps: Var, weights: np.ndarray, bias: np.ndarray) -> Var:
    return op.conv(maps, floats(weights.T[..., None, None]), floats(bias))


def _mean_around(plane: Var, reach: int) -> Var:
    """As two matrix products, which are many times faster than pooling a single channel."""
    down, across = (np.abs(np.subtract(*np.indices((n, n)))) <= reach for n in shape_of(plane))
    return op.matmul(
        op.matmul(floats(down / down.sum(axis=1)[:, None]), plane), floats(across / across.sum(axis=0))
    )
