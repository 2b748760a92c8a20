"""Everything that is fitted between the features and the probabilities."""

from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator

from export.graphs.converted import converted
from export.graphs.ops import Var, op, reshape, shape_of
from export.heads.classifiers import CLASSIFIERS
from export.heads.scaling import Scaling
from export.recipe import Recipe
from export.training.examples import Examples


@dataclass(frozen=True)
class Head:
    scaling: Scaling
    classifier: BaseEstimator

    @classmethod
    def fit(cls, recipe: Recipe, examples: Examples) -> "Head":
        rows, labels = examples.training_rows()
        scaling = Scaling.fit(rows, examples.blocks)
        classifier = CLASSIFIERS[recipe.classifier.name](**recipe.classifier.settings)
        return cls(scaling, classifier.fit(scaling.apply(rows), labels))

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """From ... x patches x features to ... x classes, before calibration. Patches are averaged."""
        by_row = self.classifier.predict_proba(self.scaling.apply(features.reshape(-1, features.shape[-1])))
        return by_row.reshape(*features.shape[:-1], -1).mean(axis=-2)

    def graph(self, features: Var) -> Var:
        rows = self.scaling.graph(features)
        own = getattr(self.classifier, "graph", None)
        by_row = own(rows) if own else converted(self.classifier, rows)
        by_row = reshape(by_row, shape_of(features)[0], len(self.classifier.classes_))
        return op.reduce_mean(by_row, axes=[0], keepdims=0)
