"""One contract over every region, feature, reducer and classifier: the file answers as the fitted model does.

The cases come from the registries, so a new component is covered as soon as it has a name.
"""

import pickle
from functools import cache

import numpy as np
import onnx
import pytest

from edge.model.runtime import Runtime
from edge.vision.crop import Crop, CropRule
from export.features import FEATURES
from export.features.regions import REGIONS
from export.graphs.model_file import build
from export.heads.classifiers import CLASSIFIERS
from export.heads.examples import Examples
from export.heads.reducers import REDUCERS
from export.recipe import Recipe
from export.training.extractor import Extractor
from export.training.head import Head

SIZE, FRUIT, SENSORS = 48, 48, ["brix", "weight"]
BASE = Recipe(
    size=SIZE,
    background="keep",
    features=["mean-rgb", "grey-histogram"],
    classifier={"name": "ridge", "alpha": 0.1},
)
NEEDED = {
    "centre": {"side": 24},
    "patches": {"side": 16},
    "ecfs": {"dimensions": 4},
    "mcfs": {"dimensions": 4},
    "keep": {"features": ["brix", "mean G"]},
    "forest": {"trees": 11},
}


def steps(registry):
    return [{"name": name, **NEEDED.get(name, {})} for name in registry]


LEARNERS = [
    *steps(CLASSIFIERS),
    *(
        {"name": "svm", "kernel": kernel, "scheme": scheme, "C": 10}
        for kernel in ("linear", "poly", "rbf")
        for scheme in ("one-vs-rest", "one-vs-one")
    ),
    *(
        {"name": "knn", "k": 3, "distance": distance, "weights": weights}
        for distance in ("euclidean", "cityblock", "cosine", "correlation")
        for weights in ("uniform", "distance")
    ),
    {"name": "svm", "gamma": 5e-5, "C": 1000},  # the palm paper's extreme, which float32 gets wrong
    {"name": "mlp", "hidden": [[12, 8]], "activation": "tanh", "solver": "adam"},
    {"name": "mlp", "hidden": "auto", "activation": "logistic", "solver": "sgd", "epochs": 25},
]
# ICA gives noise and signal the same spread, and MCFS sees no labels, so rounding decides what they keep.
BLIND = ["ica", {"name": "mcfs", "dimensions": 4}]
CHAINS = [
    *([step] for step in steps(REDUCERS)),
    ["ica", {"name": "ecfs", "dimensions": 4}],
    BLIND,
    ["cfs", "lda"],
]
CASES = [
    *(({"region": step}, 3) for step in steps(REGIONS)),
    *(({"features": step}, 3) for step in steps(FEATURES)),
    *(({"reducers": chain}, classes) for chain in CHAINS for classes in (3, 0)),
    *(
        ({"classifier": step}, classes)
        for step in LEARNERS
        for classes in (3, 2, 0)
        if classes or CLASSIFIERS[step["name"]].regresses
    ),
    *(
        ({"region": {"name": "patches", "side": 16}, "classifier": step}, 3)
        for step in LEARNERS[: len(CLASSIFIERS) + 6]
    ),
    ({"features": []}, 3),
    ({"scale": "range"}, 3),
]


def case_name(case):
    changed = BASE.but(**case[0])
    parts = [getattr(changed, key) for key in case[0]]
    names = [str(step) for part in parts for step in (part if isinstance(part, list) else [part])]
    return f"{'+'.join(names) or 'table'}-{case[1] or 'number'}"


@cache
def fruit():
    """Crops and readings that go with a ripeness from 0 to 1."""
    rng = np.random.default_rng(0)
    ripeness = rng.permutation(np.linspace(0, 1, FRUIT, endpoint=False))
    rows, columns = np.indices((SIZE, SIZE)) - SIZE / 2
    crops = []
    for ripe in ripeness:
        inside = np.hypot(rows, columns * rng.uniform(1, 1.3)) < rng.uniform(18, 23)
        skin = rng.normal([60 + 150 * ripe, 170 - 120 * ripe, 50], 5 + 25 * ripe, (SIZE, SIZE, 3))
        rgb = np.where(inside[..., None], skin, 250).clip(0, 255).astype(np.uint8)
        crops.append(Crop(rgb, inside.astype(np.uint8)))
    readings = np.stack([rng.normal(8 + 6 * ripeness, 0.5), rng.normal(120, 15, FRUIT)], axis=1)
    return crops, readings.astype(np.float32), ripeness


@pytest.fixture(scope="module")
def measured(weights):
    kept = {}

    def measure(recipe):
        key = str((recipe.region, recipe.features))
        if key not in kept:
            extractor = Extractor(recipe, CropRule(SIZE, SIZE), weights, SENSORS)
            rows = [extractor.run(crop, reading) for crop, reading in zip(*fruit()[:2], strict=True)]
            kept[key] = extractor, np.stack(rows)
        return kept[key]

    return measure


@pytest.mark.parametrize("case", CASES, ids=case_name)
def test_the_file_answers_as_the_fitted_model_does(case, measured):
    recipe, classes = BASE.but(**case[0]), case[1]
    (extractor, features), (crops, readings, ripeness) = measured(recipe), fruit()
    labels, values = (ripeness * (classes or 3)).astype(int), None if classes else 40 + 20 * ripeness
    views = features[:, None]
    examples = Examples(views, views, labels, np.arange(FRUIT), extractor.blocks, values=values)
    head = Head.fit(recipe, examples[np.arange(FRUIT) < 36])
    model = build(extractor.inputs, {"answer": head.graph(extractor.features)})

    runtime = Runtime(model.SerializeToString())
    exported = np.stack(
        [
            runtime.run(image=crop.rgb, mask=crop.mask, sensors=reading)["answer"]
            for crop, reading in zip(crops, readings, strict=True)
        ]
    )
    fitted = pickle.loads(pickle.dumps(head)).predict(features)  # as a cluster's worker gets it
    np.testing.assert_allclose(exported, fitted, atol=1e-4, rtol=1e-4)

    if classes:
        np.testing.assert_allclose(exported.sum(axis=1), 1, atol=1e-5)
        error, limit = np.mean(exported.argmax(axis=1) != labels), 0.4
    else:
        error, limit = np.abs(exported[:, 0] - values).mean(), 0.7 * np.abs(values - values.mean()).mean()
    if case[0].get("reducers") == BLIND:
        assert len(head.reduction.selected) == 4
    else:
        assert error < limit

    onnx.checker.check_model(model, full_check=True)
    versions = {entry.domain: entry.version for entry in model.opset_import}
    assert (model.ir_version, versions.pop("")) == (8, 17)
    assert versions.pop("ai.onnx.ml", 0) <= 3
    assert not versions
