"""The three things that a model can be asked for: a class, a number, or a variety and then its stage.

A task fits a `Predictor`, whose raw outputs on held-out fruit then fit a `Finish` that calibrates them.
One that is fitted `like` another takes its settings, and searches no grid.
"""

from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from export.datasets.dataset import Dataset, variety_of
from export.graphs.ops import Var, floats, ints, op, total
from export.heads.calibration import Calibration
from export.heads.examples import Examples
from export.recipe import Recipe
from export.training.head import Head
from export.training.reduction import Reduction

Reuse = dict[Any, Any]  # one for each set of training examples, so that recipes share what they can
Chosen = dict[str, Any] | None  # what one stage's grid search settled on; None searches it


class Finish(Protocol):
    def apply(self, raw: np.ndarray, /) -> np.ndarray: ...
    def graph(self, raw: Var, /) -> Var: ...


@dataclass(frozen=True)
class Stage:
    """One head, answering over all of its classes even if a fold lacked some."""

    head: Head | None  # None where there was nothing to choose between
    taught: np.ndarray
    width: int

    @classmethod
    def fit(cls, recipe: Recipe, examples: Examples, width: int, reuse: Reuse, chosen: Chosen) -> "Stage":
        if examples.values is None:
            taught, labels = np.unique(examples.labels, return_inverse=True)
            if len(taught) < 2:
                return cls(None, taught if len(taught) else np.arange(width), width)
            examples = replace(examples, labels=labels)
        else:
            taught = np.arange(1)
        return cls(Head.fit(recipe, examples, Reduction.fit(recipe, examples, reuse), chosen), taught, width)

    def predict(self, features: np.ndarray) -> np.ndarray:
        raw = np.zeros((*features.shape[:-2], self.width))
        raw[..., self.taught] = self.head.predict(features) if self.head else 1 / len(self.taught)
        return raw

    def graph(self, features: Var) -> Var:
        """Only a stage that was fitted on everything is exported, so it lacks no class."""
        return self.head.graph(features) if self.head else floats([1])


@dataclass(frozen=True)
class Predictor:
    """The raw outputs of its stages, side by side."""

    stages: list[Stage]

    @property
    def heads(self) -> list[Head]:
        return [stage.head for stage in self.stages if stage.head]

    @property
    def chosen(self) -> list[Chosen]:
        return [stage.head.chosen if stage.head else None for stage in self.stages]

    def predict(self, features: np.ndarray) -> np.ndarray:
        return np.concatenate([stage.predict(features) for stage in self.stages], axis=-1)

    def graph(self, features: Var) -> Var:
        return op.concat([stage.graph(features) for stage in self.stages], axis=0)


@dataclass(frozen=True)
class Classify:
    classes: int
    output = "probabilities"

    def fit(
        self, recipe: Recipe, examples: Examples, reuse: Reuse, like: Predictor | None = None
    ) -> Predictor:
        return Predictor([Stage.fit(recipe, examples, self.classes, reuse, like.chosen[0] if like else None)])

    def finish(self, raw: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> Finish:
        return Calibration.fit(raw, labels, fruit=len(np.unique(groups)))


@dataclass(frozen=True)
class Regress:
    output = "value"

    def fit(
        self, recipe: Recipe, examples: Examples, reuse: Reuse, like: Predictor | None = None
    ) -> Predictor:
        return Predictor([Stage.fit(recipe, examples, 1, reuse, like.chosen[0] if like else None)])

    def finish(self, raw: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> Finish:
        return _AsItIs()


class _AsItIs:
    def apply(self, raw: np.ndarray) -> np.ndarray:
        return raw

    def graph(self, raw: Var) -> Var:
        return raw


@dataclass(frozen=True)
class Cascade:
    """One head names the variety, and each variety has a head of its own for its stages."""

    varieties: np.ndarray  # of each class; a variety's classes lie together
    output = "probabilities"

    def _questions(self, labels: np.ndarray) -> list[tuple[np.ndarray, np.ndarray, int]]:
        """For each head: the samples that it learns from, their answers, and how many answers there are."""
        variety = self.varieties[labels]
        _, firsts, counts = np.unique(self.varieties, return_index=True, return_counts=True)
        return [(np.ones(len(labels), bool), variety, len(firsts))] + [
            (variety == each, labels[variety == each] - first, int(count))
            for each, (first, count) in enumerate(zip(firsts, counts, strict=True))
        ]

    def fit(
        self, recipe: Recipe, examples: Examples, reuse: Reuse, like: Predictor | None = None
    ) -> Predictor:
        return Predictor(
            [
                Stage.fit(
                    recipe,
                    replace(examples[among], labels=answers),
                    width,
                    reuse.setdefault(head, {}),
                    like.chosen[head] if like else None,
                )
                for head, (among, answers, width) in enumerate(self._questions(examples.labels))
            ]
        )

    def finish(self, raw: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> Finish:
        parts, start = [], 0
        for among, answers, width in self._questions(labels):
            columns = np.arange(start, start := start + width)
            parts.append((columns, Classify(width).finish(raw[among][:, columns], answers, groups[among])))
        return _Chained(parts, self.varieties)


@dataclass(frozen=True)
class _Chained:
    """P(variety) x P(stage, given it), with other varieties' classes held below the chosen variety's best."""

    parts: list[tuple[np.ndarray, Finish]]
    varieties: np.ndarray
    below = 0.99

    def apply(self, raw: np.ndarray) -> np.ndarray:
        variety, *stages = (finish.apply(raw[..., columns]) for columns, finish in self.parts)
        joint = variety[..., self.varieties] * np.concatenate(stages, axis=-1)
        chosen = self.varieties == variety.argmax(axis=-1)[..., None]
        ceiling = self.below * (joint * chosen).max(axis=-1, keepdims=True)
        joint = np.where(chosen, joint, np.minimum(joint, ceiling))
        return joint / joint.sum(axis=-1, keepdims=True)

    def graph(self, raw: Var) -> Var:
        variety, *stages = (finish.graph(op.gather(raw, ints(columns))) for columns, finish in self.parts)
        joint = op.mul(op.gather(variety, ints(self.varieties)), op.concat(stages, axis=0))
        chosen = op.equal(ints(self.varieties), op.arg_max(variety))
        ceiling = op.mul(floats(self.below), op.reduce_max(op.where(chosen, joint, floats(0))))
        joint = op.where(chosen, joint, op.min([joint, ceiling]))
        return op.div(joint, total(joint, [0], keep=True))


Task = Classify | Regress | Cascade


def task_of(dataset: Dataset) -> Task:
    if not dataset.classes:
        return Regress()
    if not dataset.layout.cascade:
        return Classify(len(dataset.classes))
    varieties = [variety_of(name) for name in dataset.classes]
    return Cascade(np.array([list(dict.fromkeys(varieties)).index(name) for name in varieties]))
