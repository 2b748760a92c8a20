"""Classifiers by the names that recipes use. Most of them also regress, when the target is a number."""

from edge.errors import RipelineError
from export.heads.either import VectorsOrLeastSquares
from export.heads.learner import Learner
from export.heads.linear import Discriminant, Logistic, NaiveBayes, PartialLeastSquares, Ridge
from export.heads.neighbours import NearestNeighbours, ProbabilisticNetwork
from export.heads.perceptron import Perceptron
from export.heads.svm import SupportVectors
from export.heads.trees import Cart, EntropyTree, Forest

CLASSIFIERS: dict[str, type[Learner]] = {
    "svm": SupportVectors,
    "knn": NearestNeighbours,
    "mlp": Perceptron,
    "pnn": ProbabilisticNetwork,
    "cart": Cart,
    "entropy-tree": EntropyTree,
    "forest": Forest,
    "naive-bayes": NaiveBayes,
    "logistic": Logistic,
    "ridge": Ridge,
    "discriminant": Discriminant,
    "pls": PartialLeastSquares,
    "svm-or-pls": VectorsOrLeastSquares,
}


def learner_for(name: str, numeric: bool) -> type[Learner]:
    able = [each for each, learner in CLASSIFIERS.items() if learner.regresses or not numeric]
    if name not in able:
        raise RipelineError(
            f'"{name}" tells classes apart, and the target is a number; use {", ".join(able)}'
        )
    return CLASSIFIERS[name]
