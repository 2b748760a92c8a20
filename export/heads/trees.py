"""Decision trees and forests of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt
from sklearn.base import is_classifier
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from export.graphs.converted import converted
from export.graphs.ops import Var
from export.heads.learner import Learner, Targets, quietly


class Trees(Learner):
    stepwise = True

    def _estimator(self, rows: int, numeric: bool) -> Any:
        raise NotImplementedError

    def fit(self, rows: np.ndarray, targets: Targets) -> "Trees":
        with quietly():
            self.fitted_ = self._estimator(len(rows), targets.numeric).fit(rows, targets.values)
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        if is_classifier(self.fitted_):
            return self.fitted_.predict_proba(rows)
        return self.fitted_.predict(rows)[:, None]

    def graph(self, rows: Var) -> Var:
        return converted(self.fitted_, rows)


@dataclass
class Cart(Trees):
    """Split by Gini impurity, or by squared error, with at least `leaf` rows in each leaf."""

    leaf: PositiveInt = 1

    grid = {"leaf": [10, 5, 3, 1]}

    def _estimator(self, rows: int, numeric: bool) -> Any:
        kind = DecisionTreeRegressor if numeric else DecisionTreeClassifier
        return kind(min_samples_leaf=self.leaf, random_state=0)


@dataclass
class EntropyTree(Trees):
    """In the place of Weka's J48: split by entropy, and each leaf must save `pruning` bits in all."""

    leaf: PositiveInt = 2
    pruning: NonNegativeFloat = 0.0

    grid = {"pruning": [16, 8, 4, 2]}
    regresses = False

    def _estimator(self, rows: int, numeric: bool) -> Any:
        return DecisionTreeClassifier(
            criterion="entropy", min_samples_leaf=self.leaf, ccp_alpha=self.pruning / rows, random_state=0
        )


@dataclass
class Forest(Trees):
    trees: Annotated[int, Field(ge=1, le=2000)] = 101  # an odd number cannot tie over two classes
    depth: PositiveInt | Literal["any"] = "any"

    def _estimator(self, rows: int, numeric: bool) -> Any:
        depth = None if self.depth == "any" else self.depth
        if numeric:  # Breiman's choices for regression
            return RandomForestRegressor(
                self.trees, max_depth=depth, max_features=1 / 3, min_samples_split=5, random_state=0
            )
        return RandomForestClassifier(self.trees, max_depth=depth, random_state=0)

    @classmethod
    def sweep(
        cls, candidates: Sequence["Forest"], rows: np.ndarray, targets: Targets, held: np.ndarray
    ) -> Iterator[np.ndarray]:
        """A small forest is the start of a large one, and a limit that no tree reaches changes none."""
        most = max(each.trees for each in candidates)
        grown = cache(lambda depth: cls(most, depth).fit(rows, targets).fitted_.estimators_)
        held = np.ascontiguousarray(held, np.float32)

        @cache
        def answers(depth: int | str) -> np.ndarray:
            ask = DecisionTreeRegressor.predict if targets.numeric else DecisionTreeClassifier.predict_proba
            by_tree = [ask(tree, held, check_input=False) for tree in grown(depth)]
            return np.reshape(by_tree, (most, len(held), -1))

        is_tried_in_full = any(each.depth == "any" for each in candidates)
        deepest = max(tree.get_depth() for tree in grown("any")) if is_tried_in_full else np.inf
        for each in candidates:
            depth = each.depth if each.depth != "any" and each.depth <= deepest else "any"
            yield answers(depth)[: each.trees].mean(axis=0)
