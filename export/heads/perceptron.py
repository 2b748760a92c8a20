"""The multilayer perceptron."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat
from sklearn.neural_network import MLPClassifier, MLPRegressor

from export.graphs.ops import Var, floats, op
from export.heads.learner import Learner, Targets, quietly

Width = Annotated[int, Field(ge=1, le=2048)]
_ACTIVATIONS = {"relu": op.relu, "logistic": op.sigmoid, "tanh": op.tanh}


@dataclass
class Perceptron(Learner):
    """`hidden` is one layer's width, a list of widths, or "auto": half of inputs plus outputs."""

    hidden: Width | Annotated[tuple[Width, ...], Field(min_length=1, max_length=8)] | Literal["auto"] = 64
    activation: Literal["relu", "logistic", "tanh"] = "relu"
    alpha: NonNegativeFloat = 0.01
    solver: Literal["lbfgs", "adam", "sgd"] = "lbfgs"
    epochs: Annotated[int, Field(ge=1, le=10_000)] = 200

    def fit(self, rows: np.ndarray, targets: Targets) -> "Perceptron":
        hidden = max(2, (rows.shape[1] + targets.classes) // 2) if self.hidden == "auto" else self.hidden
        network = (MLPRegressor if targets.numeric else MLPClassifier)(
            hidden_layer_sizes=hidden,
            activation=self.activation,
            solver=self.solver,
            alpha=self.alpha,
            max_iter=self.epochs,
            random_state=0,
        )
        if self.solver == "sgd":  # the citrus paper's; a regressor's unbounded errors need smaller steps
            network.set_params(
                learning_rate_init=0.01 if targets.numeric else 0.3,
                momentum=0.2,
                nesterovs_momentum=False,
                n_iter_no_change=20,
                batch_size=int(np.clip(len(rows) // 25, 1, 200)),
            )
        with quietly():
            self.fitted_ = network.fit(rows, targets.values)
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        if isinstance(self.fitted_, MLPRegressor):
            return self.fitted_.predict(rows)[:, None]
        return self.fitted_.predict_proba(rows)

    def graph(self, rows: Var) -> Var:
        *hidden, last = zip(self.fitted_.coefs_, self.fitted_.intercepts_, strict=True)
        for weights, bias in hidden:
            rows = _ACTIVATIONS[self.activation](op.gemm(rows, floats(weights), floats(bias)))
        weights, bias = last
        if self.fitted_.out_activation_ == "logistic":  # of two classes, only the second is scored
            weights, bias = np.hstack([0 * weights, weights]), np.append(0, bias)
        scores = op.gemm(rows, floats(weights), floats(bias))
        return scores if isinstance(self.fitted_, MLPRegressor) else op.softmax(scores, axis=1)
