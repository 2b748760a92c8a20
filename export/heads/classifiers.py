"""Classifiers by the names that recipes use.

Each is a scikit-learn estimator with `predict_proba`. skl2onnx converts it, unless it has a `graph`
method of its own.
"""

from collections.abc import Callable

from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression

from export.heads.ridge import RidgeScorer

CLASSIFIERS: dict[str, Callable[..., BaseEstimator]] = {
    "logistic": lambda C=1.0: LogisticRegression(C=C, max_iter=1000),  # noqa: N803
    "ridge": RidgeScorer,
}
