"""Everything that is fitted between the features and the answer."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from export.graphs.ops import Var, floats, op, reshape, shape_of
from export.heads.classifiers import learner_for
from export.heads.examples import Examples
from export.heads.learner import Learner
from export.heads.search import Taught, best_settings
from export.recipe import Recipe
from export.training.reduction import Reduction


@dataclass(frozen=True)
class Head:
    reduction: Reduction
    learner: Learner
    chosen: dict[str, Any]  # the learner's settings, as its grid search left them
    units: tuple[float, float] | None  # a numeric target's mean and deviation

    @classmethod
    def fit(
        cls,
        recipe: Recipe,
        examples: Examples,
        reduction: Reduction | None = None,
        chosen: dict[str, Any] | None = None,
    ) -> "Head":
        """A `reduction` that was fitted on the same examples saves fitting the recipe's again.

        Settings that are `chosen` are not searched for.
        """
        values, units = examples.values, None
        learner = learner_for(recipe.classifier.name, numeric=values is not None)
        reduction = reduction or Reduction.fit(recipe, examples)
        if values is not None:
            units = float(values.mean()), float(values.std()) or 1.0
            values = (values - units[0]) / units[1]
        taught = Taught(reduction.apply(examples.features), examples.labels, values, examples.groups)
        chosen = best_settings(recipe.classifier, taught) if chosen is None else chosen
        return cls(reduction, learner(**chosen).fit(*taught.rows_and_targets()), chosen, units)

    @property
    def stepwise(self) -> bool:
        return self.learner.stepwise

    def predict(self, features: np.ndarray) -> np.ndarray:
        """From ... x patches x features to ... x the classes taught, before calibration, or to ... x 1."""
        by_row = self.learner.predict(self.reduction.apply(features.reshape(-1, features.shape[-1])))
        answer = by_row.reshape(*features.shape[:-1], -1).mean(axis=-2)
        return answer if self.units is None else answer * self.units[1] + self.units[0]

    def graph(self, features: Var) -> Var:
        by_row = self.learner.graph(self.reduction.graph(features))
        outputs = self.learner.predict(np.zeros((1, len(self.reduction.names)), np.float32)).shape[1]
        answer = op.reduce_mean(reshape(by_row, shape_of(features)[0], outputs), axes=[0], keepdims=0)
        if self.units is None:
            return answer
        return op.add(op.mul(answer, floats(self.units[1])), floats(self.units[0]))
