import numpy as np
import spox

from edge.model.runtime import Runtime
from export.graphs.model_file import build
from export.training.tasks import Cascade


def test_a_cascade_answers_as_the_chosen_varietys_grader_does():
    rng = np.random.default_rng(0)
    raw = np.hstack([rng.dirichlet([3] * width, 300) for width in (2, 3, 2)]).astype(np.float32)
    expected = np.where(raw[:, 0] > raw[:, 1], raw[:, 2:5].argmax(axis=1), 3 + raw[:, 5:].argmax(axis=1))
    labels = np.where(rng.random(300) < 0.7, expected, rng.integers(5, size=300))
    finish = Cascade(np.array([0, 0, 0, 1, 1])).finish(raw, labels, np.arange(300))
    assert (finish.apply(raw).argmax(axis=1) == expected).all()

    row = spox.argument(spox.Tensor(np.float32, (7,)))
    runtime = Runtime(build({"raw": row}, {"answer": finish.graph(row)}).SerializeToString())
    assert np.allclose([runtime.run(raw=each)["answer"] for each in raw], finish.apply(raw), atol=1e-5)
