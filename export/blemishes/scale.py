"""From a view's readings to one score, which passes 1 where sound fruit seldom reach.

A fruit fails for one clear spot, or for being odd as a whole: in its look, by faint damage all over, or in
its outline. Every reading here is of a fruit that the model which read it had not seen.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import spox
from scipy.stats import norm

from edge.model.runtime import Runtime
from export.graphs.model_file import build
from export.graphs.ops import Var, floats, op, squared

Readings = Mapping[str, np.ndarray]

READINGS = "peak", "oddness", "haze", "misshape"
FLOORS = {"oddness": 1e-3, "haze": 1e-4, "misshape": 1e-3}  # added before their logarithms
LEAST_SPREADS = {"oddness": 0.25, "haze": 0.5, "misshape": 0.5}
HAZE_WEIGHT, SHAPE_WEIGHT = 0.5, 1.2
# Shares of the held-out views, which are in worse light than photos are. Another day's fruit have no more
# spots than these, but do look a little odd.
PEAK_PASSED, WHOLE_PASSED, WHOLE_MARGIN = 0.97, 0.99, 0.75
LEAST_WHOLE, LEAST_PEAK = 3.5, 3.0
LEAST_MISSHAPE = 0.03  # a stalk, a shadow or a neighbour can do this much to an outline
FLAGGING_COST = 3  # of a sound view, beside a damaged photo that is missed
LEAST_ROOM = 1.15  # times what nearly all sound views reach, however much more damage less would catch


@dataclass(frozen=True)
class Scale:
    usual: dict[str, tuple[float, float]]  # the middle and spread of each reading's logarithm
    whole_limit: float = 1.0
    peak_limit: float = 1.0

    @classmethod
    def fit(cls, sound: Readings) -> "Scale":
        usual = {}
        for name, floor in FLOORS.items():
            middle, high = np.quantile(np.log(sound[name].clip(0) + floor), [0.5, 0.9]).tolist()
            spread = max((high - middle) / norm.ppf(0.9), LEAST_SPREADS[name])
            if name == "misshape":
                spread = max(spread, SHAPE_WEIGHT * (np.log(LEAST_MISSHAPE) - middle) / LEAST_WHOLE)
            usual[name] = middle, spread
        whole = float(np.quantile(_run(cls(usual)._whole, sound), WHOLE_PASSED)) + WHOLE_MARGIN
        peak = float(np.quantile(sound["peak"], PEAK_PASSED))
        return cls(usual, max(whole, LEAST_WHOLE), max(peak, LEAST_PEAK))

    def scores(self, readings: Readings) -> np.ndarray:
        return _run(self.graph, readings)

    def graph(self, readings: Mapping[str, Var]) -> Var:
        """Short of its limit a spot counts for little, so as not to hide how odd the whole is."""
        whole = op.div(op.softplus(self._whole(readings)), op.softplus(floats(self.whole_limit)))
        spot = op.div(op.softplus(readings["peak"]), op.softplus(floats(self.peak_limit)))
        return op.max([whole, op.min([spot, squared(squared(spot))])])

    def _whole(self, readings: Mapping[str, Var]) -> Var:
        """In deviations of sound fruit."""

        def deviations(name: str, weight: float = 1) -> Var:
            middle, spread = self.usual[name]
            logarithm = op.log(op.add(op.relu(readings[name]), floats(FLOORS[name])))
            found = op.mul(op.sub(logarithm, floats(middle)), floats(weight / spread))
            return op.where(op.less(readings[name], floats(0)), floats(0), found)  # as with no outline

        look, shape = (
            op.add(deviations("oddness"), deviations("haze", HAZE_WEIGHT)),
            deviations("misshape", SHAPE_WEIGHT),
        )
        return op.add(shape, op.softplus(op.sub(look, shape)))  # a smooth maximum


def best_threshold(sound: np.ndarray, damaged: np.ndarray) -> float:
    """The highest score, up to 1, that misses least damage for the sound views that it flags.

    It is never raised, since other damage may be fainter than that in the photos.
    """
    if not len(damaged):
        return 1.0
    tried = np.linspace(1, min(LEAST_ROOM * float(np.quantile(sound, 0.995)), 1), 50)
    cost = [np.mean(damaged <= each) + FLAGGING_COST * np.mean(sound > each) for each in tried]
    return float(tried[np.argmin(cost)])


def _run(graph: Callable[[Mapping[str, Var]], Var], readings: Readings) -> np.ndarray:
    inputs = {name: spox.argument(spox.Tensor(np.float32, (None,))) for name in READINGS}
    return Runtime(build(inputs, {"score": graph(inputs)}).SerializeToString()).run(**readings)["score"]
